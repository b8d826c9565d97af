core_sources += files(
  'abbreviation.c',
  'ancestry.c',
  'history.c',
  'peel.c',
  'reachable.c',
  'revision.c',
  'shorthand.c',
  'tree_entries.c',
)
