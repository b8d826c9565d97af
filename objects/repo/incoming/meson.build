core_sources += files(
  'admit.c',
  'index_pack.c',
  'read.c',
  'resolve.c',
  'scan.c',
  'stock.c',
  'strict.c',
  'thin.c',
  'unpack_objects.c',
)
