core_sources += files(
  'id_file.c',
  'index.c',
  'layout.c',
  'modes.c',
  'refs.c',
  'roots.c',
  'state.c',
)
