core_sources += files(
  'files.c',
  'list.c',
  'loose.c',
  'name.c',
  'packed.c',
  'reflog.c',
  'refs.c',
)

subdir('reftable')
