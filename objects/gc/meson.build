core_sources += files(
  'census.c',
  'deltas.c',
  'gc.c',
  'order.c',
  'prune.c',
  'repack.c',
  'site.c',
  'survey.c',
  'write.c',
)
