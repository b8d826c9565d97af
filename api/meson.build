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

# The compiler knows which objcopy goes with its target.
objcopy = find_program(
  run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: false).stdout().strip(),
  required: false,
)
library_sources = []
library_objects = []
if host_machine.system() != 'darwin' and objcopy.found()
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
  library_sources += custom_target(
    input: prelinked,
    output: 'vcs.o',
    command: [objcopy, '--localize-hidden', '@INPUT@', '@OUTPUT@'],
  )
else
  message('Without objcopy for ELF, libvcs.a also defines its internal names.')
  library_objects += [api.extract_all_objects(recursive: false), core.extract_all_objects(recursive: false)]
endif

libvcs = shared_library(
  'vcs',
  library_sources,
  objects: library_objects,
  dependencies: core_dependencies,
  link_language: 'c',
  soversion: soversion,
  version: meson.project_version(),
  install: true,
)
static_library('vcs', library_sources, objects: library_objects, link_language: 'c', install: true)

install_subdir('../include/vcs', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  libvcs,
  name: 'vcs',
  description: 'A git-compatible object store under any hash function',
  libraries_private: core_dependencies,
)
