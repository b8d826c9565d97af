# The command `foo-bar` is foo_bar.c, which defines foo_bar_command; `foo bar` is foo/bar.c and
# defines the same name. Within a topic, `vcs help` keeps this order.
commands = [
  'convert',
  'migrate',
  'compare',
  'map/build',
  'map/verify',
  'map/export',
  'map/import',
  'map/rewrite',
  'verify_commit',
  'verify_tag',
  'upload_pack',
  'receive_pack',
  'pre_receive',
  'shell',
  'http_backend',
  'hashes',
  'sum',
  'bench/hash',
  'bench/repo',
  'bench/latency',
  'bench/bitrot',
  'init',
  'add',
  'status',
  'commit',
  'log',
  'checkout',
  'gc',
  'fsck',
  'help',
  'version',
  'rev_parse',
  'cat_file',
  'hash_object',
  'ls_tree',
  'show_ref',
  'update_ref',
  'symbolic_ref',
  'index_pack',
  'unpack_objects',
  'count_objects',
]
cli_sources = files('convert_report.c', 'serving.c', 'verify.c')
cli_sources += files('compare_folders.c', 'compare_report.c')
cli_dependencies = [declare_dependency(link_with: api), core_dep]

subdir('bench')
subdir('checksum')
subdir('migrate')
subdir('support')

each_command = []
foreach command : commands
  cli_sources += files(command + '.c')
  each_command += 'X(@0@)'.format(command.underscorify())
endforeach
configure_file(output: 'command_list.h', configuration: {'EACH_COMMAND(X)': ' '.join(each_command)})

vcs = executable('vcs', 'main.c', cli_sources, dependencies: cli_dependencies, install: true)

executable(
  'git-remote-vcs',
  files('remote_helper/display.c', 'remote_helper/main.c'),
  objects: vcs.extract_objects(message_sources),
  dependencies: core_dep,
  install: true,
)
install_man('remote_helper/git-remote-vcs.1')

subdir('manual')
