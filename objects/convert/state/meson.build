core_sources += files(
  'id_file.c',
  'index.c',
  'layout.c',
  'mtime.c',
  'refs.c',
  'rerere.c',
  'roots.c',
  'state.c',
)
