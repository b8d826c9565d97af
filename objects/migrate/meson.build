core_sources += files(
  'arrange.c',
  'combined_map.c',
  'estimate.c',
  'folders.c',
  'jobs.c',
  'leftovers.c',
  'migrate.c',
  'schedule.c',
  'turn.c',
  'undo.c',
)

subdir('plan')
