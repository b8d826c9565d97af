core_sources += files(
  'id_file.c',
  'index.c',
  'kept.c',
  'optional_roots.c',
  'rerere.c',
  'state.c',
)
