# Without the list of processes, a conversion could not tell that git is running.
if host_machine.system() not in ['linux', 'darwin', 'freebsd']
  error('vcs needs a lib/system/processes_@0@.c; see docs/systems.md'.format(host_machine.system()))
endif

core_sources += files(
  'files.c',
  'machine.c',
  'memory.c',
  'processes_@0@.c'.format(host_machine.system()),
  'spawn.c',
)

# A header and not a flag, so that changing the option rebuilds only this folder.
configure_file(output: 'options.h', configuration: {'FORCE_PORTABLE': get_option('portable').to_int()})
