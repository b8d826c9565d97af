core_sources += files(
  'alternates.c',
  'base_cache.c',
  'collision.c',
  'delta.c',
  'delta_create.c',
  'hashed_output.c',
  'loose.c',
  'midx.c',
  'odb.c',
  'odb_read.c',
  'odb_write.c',
  'pack.c',
  'pack_index.c',
  'pack_index_write.c',
  'pack_set.c',
  'pack_writer.c',
  'spool.c',
  'unpack.c',
)

subdir('bulk')
