core_sources += files(
  'arrange.c',
  'combined_map.c',
  'estimate.c',
  'folders.c',
  'jobs.c',
  'migrate.c',
  'schedule.c',
  'turn.c',
  'undo.c',
)

subdir('plan')
