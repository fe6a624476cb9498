exporter_sources = files(
  'cgroups.c', 'collector.c',
  'follow.c',
  'main.c',
  'options.c',
  'server.c',
)
