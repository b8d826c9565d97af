core_sources += files(
  'abbreviation.c',
  'alias.c',
  'history.c',
  'object_walk.c',
  'reachable.c',
  'revision.c',
  'shorthand.c',
  'text_edit.c',
  'text_filter.c',
  'tree_entries.c',
  'tree_walk.c',
)

subdir('notes')
