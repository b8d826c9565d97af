# The generator holds the command's own objects, so it runs only where the command can.
if not meson.can_run_host_binaries()
  warning('No manual pages or shell completion: the cross file has no exe_wrapper.')
  subdir_done()
endif

generate = executable(
  'generate',
  files('bash.c', 'generate.c', 'man.c', 'zsh.c'),
  objects: vcs.extract_objects(cli_sources),
  dependencies: cli_dependencies,
)

man_dir = get_option('mandir') / 'man1'
data_dir = get_option('datadir')
# Each is a name, where it is installed, and the generator's arguments.
generated = [
  ['vcs.1', man_dir, ['overview', files('overview.man')]],
  ['vcs', data_dir / 'bash-completion/completions', ['bash', files('completion.bash')]],
  ['_vcs', data_dir / 'zsh/site-functions', ['zsh', files('completion.zsh')]],
]
foreach command : commands
  words = command.replace('_', '-').split('/')
  generated += [['vcs-@0@.1'.format('-'.join(words)), man_dir, ['page', words]]]
endforeach

foreach file : generated
  custom_target(
    'manual-' + file[0],
    output: file[0],
    command: [generate, file[2]],
    capture: true,
    install: true,
    install_dir: file[1],
  )
endforeach
