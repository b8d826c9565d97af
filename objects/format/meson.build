core_sources += files(
  'headers.c',
  'links.c',
  'object.c',
  'oid.c',
  'oid_set.c',
  'oid_sort.c',
)
