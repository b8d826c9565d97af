core_sources += files(
  '../../lib/arena.c',
  '../../lib/ordered.c',
  'copy.c',
  'given.c',
  'left_behind.c',
  'ref_choice.c',
  'report.c',
  'staging.c',
)

subdir('pipeline')
