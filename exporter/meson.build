exporter_sources = files(
  'collector.c',
  'main.c',
  'privileges.c',
  'server.c',
)
