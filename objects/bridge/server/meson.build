core_sources += files(
  'served.c',
  'visible_refs.c',
)

subdir('receive')
