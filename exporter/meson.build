exporter_sources = files(
  'collector.c',
  'main.c',
  'options.c',
  'server.c',
)
