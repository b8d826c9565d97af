cli_dependencies += cc.find_library('m', required: false)
cli_sources += files('chart.c', 'machine.c', 'report.c', 'table.c', 'timing.c')

if import('fs').exists('repo.c')
  commands += 'bench/repo'
  subdir('repo')
endif
