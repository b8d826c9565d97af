core_sources += files(
  'files.c',
  'files_update.c',
  'list.c',
  'log_file.c',
  'loose.c',
  'name.c',
  'packed.c',
  'pattern.c',
  'reflog.c',
  'refs.c',
  'update.c',
)

subdir('reftable')
