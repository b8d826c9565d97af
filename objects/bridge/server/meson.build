core_sources += files(
  'served.c',
  'visible_refs.c',
)

subdir('http')
subdir('receive')
subdir('upload')
