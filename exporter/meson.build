exporter_sources = files(
  'collector.c',
  'main.c',
  'server.c',
)
