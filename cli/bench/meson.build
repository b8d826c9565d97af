cli_dependencies += cc.find_library('m', required: false)
cli_sources += files(
  'chart.c',
  'cycles.c',
  'gaps.c',
  'machine.c',
  'overview.c',
  'peers.c',
  'report.c',
  'selection.c',
  'table.c',
  'timing.c',
)

subdir('repo')

# Peers are loaded when they are timed, so only their headers take part in the build.
cli_sources += files('libgit2.c')
libgit2 = dependency('libgit2', required: get_option('libgit2'))
libb2 = dependency('libb2', required: get_option('libb2'))
cli_dependencies += declare_dependency(
  compile_args: [
    '-DHAVE_LIBGIT2=@0@'.format(libgit2.found().to_int()),
    '-DHAVE_LIBB2=@0@'.format(libb2.found().to_int()),
  ],
  dependencies: [
    libgit2.partial_dependency(compile_args: true, includes: true),
    libb2.partial_dependency(compile_args: true, includes: true),
  ],
)
