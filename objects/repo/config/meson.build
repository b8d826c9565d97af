core_sources += files(
  'config.c',
  'edit.c',
  'include.c',
  'load.c',
  'parse.c',
  'path.c',
  'value.c',
)
