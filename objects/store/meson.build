core_sources += files(
  'alternates.c',
  'checked.c',
  'loose.c',
  'midx.c',
  'new_objects.c',
  'odb.c',
  'odb_read.c',
  'odb_write.c',
  'pack_set.c',
  'spool.c',
)

subdir('bulk')
