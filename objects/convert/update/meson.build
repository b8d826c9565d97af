core_sources += files(
  'ancestry.c',
  'boundary.c',
  'filter.c',
  'history.c',
  'plan.c',
  'record.c',
  'update.c',
)
