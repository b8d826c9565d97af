core_sources += files(
  'id_file.c',
  'index.c',
  'kept.c',
  'layout.c',
  'mtime.c',
  'refs.c',
  'rerere.c',
  'roots.c',
  'server_info.c',
  'state.c',
)
