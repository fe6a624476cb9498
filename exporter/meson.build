exporter_sources = files(
  'collector.c',
  'follow.c',
  'main.c',
  'options.c',
  'server.c',
)
