core_sources += files(
  'files.c',
  'files_update.c',
  'list.c',
  'location.c',
  'log_file.c',
  'loose.c',
  'name.c',
  'packed.c',
  'reflog.c',
  'refs.c',
  'store.c',
  'update.c',
)

subdir('reftable')
