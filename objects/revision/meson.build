core_sources += files(
  'abbreviation.c',
  'ancestry.c',
  'history.c',
  'id_translator.c',
  'peel.c',
  'reachable.c',
  'revision.c',
  'shorthand.c',
  'text_filter.c',
  'tree_entries.c',
)

subdir('notes')
