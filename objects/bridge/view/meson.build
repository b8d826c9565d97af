core_sources += files(
  'aliases.c',
  'backlog.c',
  'bridge.c',
  'derive.c',
  'lenders.c',
  'notes.c',
  'notes_cache.c',
  'publish.c',
  'refs.c',
  'scratch.c',
  'siblings.c',
)
