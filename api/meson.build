# Raise it only for a change that breaks programs which are already linked.
soversion = '0'

api = static_library(
  'vcs-api',
  files(
    'arguments.c',
    'convert.c',
    'hash.c',
    'hash_register.c',
    'map.c',
    'object.c',
    'object_write.c',
    'ref.c',
    'report.c',
    'repository.c',
    'version.c',
  ),
  include_directories: includes,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# An archive ignores visibility, so its internal names would clash with a user's. Link the API and
# what it needs of the core into one object, and make all that is hidden local to that.
prelinked = custom_target(
  input: [api, core],
  output: 'prelinked.o',
  command: [
    cc.cmd_array(),
    '-r',
    '-nostdlib',
    # Under LTO, objcopy needs machine code.
    cc.get_id() == 'gcc' ? ['-flinker-output=nolto-rel'] : [],
    ['-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive', '@INPUT1@'],
    ['-o', '@OUTPUT@'],
  ],
)
# The compiler knows which objcopy goes with its target.
objcopy = run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: true).stdout().strip()
localised = custom_target(
  input: prelinked,
  output: 'vcs.o',
  command: [find_program(objcopy), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
)

libvcs = shared_library(
  'vcs',
  localised,
  dependencies: core_dependencies,
  link_language: 'c',
  soversion: soversion,
  version: meson.project_version(),
  install: true,
)
static_library('vcs', localised, link_language: 'c', install: true)

install_subdir('../include/vcs', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  libvcs,
  name: 'vcs',
  description: 'A git-compatible object store under any hash function',
  libraries_private: core_dependencies,
)
