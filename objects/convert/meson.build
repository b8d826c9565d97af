core_sources += files(
  'copy.c',
  'fresh.c',
  'job.c',
  'known_ids.c',
  'left_behind.c',
  'ref_choice.c',
  'report.c',
  'staging.c',
  'swap_watch.c',
)

subdir('inplace')
subdir('pipeline')
subdir('refs')
subdir('state')
subdir('stragglers')
subdir('submodule')
subdir('tables')
subdir('update')
