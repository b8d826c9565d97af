cli_dependencies += cc.find_library('m', required: false)
cli_sources += files(
  'chart.c',
  'cycles.c',
  'gaps.c',
  'machine.c',
  'peers.c',
  'report.c',
  'selection.c',
  'table.c',
  'timing.c',
)

subdir('repo')
