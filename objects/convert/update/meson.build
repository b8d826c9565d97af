core_sources += files(
  'boundary.c',
  'history.c',
  'notes.c',
  'plan.c',
  'record.c',
  'update.c',
)
