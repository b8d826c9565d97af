core_sources += files(
  'copy.c',
  'format_version.c',
  'fresh.c',
  'job.c',
  'known_ids.c',
  'ref_choice.c',
  'reference.c',
  'report.c',
  'staging.c',
  'submodule_ids.c',
  'swap_watch.c',
)

subdir('advice')
subdir('aliases')
subdir('inplace')
subdir('pipeline')
subdir('preserve')
subdir('refs')
subdir('state')
subdir('stragglers')
subdir('tables')
subdir('update')
