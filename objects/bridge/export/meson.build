core_sources += files(
  'choose.c',
  'edges.c',
  'export.c',
  'filter.c',
  'reading.c',
)
