core_sources += files(
  'backlog.c',
  'bridge.c',
  'derive.c',
  'notes.c',
  'publish.c',
  'refs.c',
  'scratch.c',
)
