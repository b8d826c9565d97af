core_sources += files(
  'admit.c',
  'existing.c',
  'index_pack.c',
  'strict.c',
  'thin.c',
  'unpack_objects.c',
)
