core_sources += files(
  'config.c',
  'edit.c',
  'include.c',
  'load.c',
  'parameters.c',
  'parse.c',
  'path.c',
  'value.c',
)
