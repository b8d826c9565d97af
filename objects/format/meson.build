core_sources += files(
  'fields.c',
  'headers.c',
  'links.c',
  'object.c',
  'oid.c',
  'oid_set.c',
  'oid_sort.c',
  'refname.c',
  'signature.c',
  'translate.c',
)

subdir('syntax')
