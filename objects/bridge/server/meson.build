core_sources += files(
  'visible_refs.c',
)

subdir('receive')
