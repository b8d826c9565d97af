core_sources += files(
  'count_objects.c',
  'deltas.c',
  'gc.c',
  'order.c',
  'prune.c',
  'survey.c',
  'workspace.c',
  'write.c',
)
