core_sources += files(
  'delta.c',
  'delta_create.c',
  'hashed_output.c',
  'loose.c',
  'pack.c',
  'pack_index.c',
  'pack_index_write.c',
  'pack_writer.c',
)

subdir('bulk')
