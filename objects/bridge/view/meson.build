core_sources += files(
  'backlog.c',
  'bridge.c',
  'derive.c',
  'lenders.c',
  'notes.c',
  'publish.c',
  'refs.c',
  'scratch.c',
)
