project(
  'vcs',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)
if cc.get_id() == 'clang'
  # Rows of tables leave out the fields that are zero. gcc allows that inside designated rows.
  add_project_arguments('-Wno-missing-field-initializers', language: 'c')
endif
if get_option('b_sanitize') != 'none'
  # Tracking variables through unrolled, instrumented kernels takes gcc minutes.
  add_project_arguments(cc.get_supported_arguments('-fno-var-tracking'), language: 'c')
endif
includes = include_directories('.', 'include')
# In a header, so that a new version recompiles only the files that show it.
configure_file(
  output: 'version_number.h',
  configuration: {'VCS_VERSION': '"@0@"'.format(meson.project_version())},
)

# Each folder adds to these.
core_sources = []
core_dependencies = []

subdir('lib')
subdir('objects')

# Unrolled kernels take as long to instrument as all the rest, and crawl without optimisation.
kernels = static_library(
  'vcs-kernels',
  kernel_sources,
  c_args: get_option('plain_kernels') ? ['-O1', '-fno-sanitize=all'] : [],
  include_directories: includes,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core = static_library(
  'vcs-core',
  core_sources,
  link_whole: kernels,
  include_directories: includes,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true, # libvcs is made from the same objects
)
core_dep = declare_dependency(
  link_with: core,
  include_directories: includes,
  dependencies: core_dependencies,
)

subdir('api')
subdir('cli')
subdir('bench')
subdir('t')
