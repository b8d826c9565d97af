core_sources += files(
  'base_cache.c',
  'delta.c',
  'delta_create.c',
  'emitter.c',
  'hashed_output.c',
  'pack.c',
  'pack_index.c',
  'pack_index_write.c',
  'pack_writer.c',
  'unpack.c',
)
