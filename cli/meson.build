# The command `foo-bar` is foo_bar.c, which defines foo_bar_command; `foo bar` is foo/bar.c and
# defines the same name. A folder of subcommands adds to both lists from its own meson.build.
commands = [
  'convert',
  'cat_file',
  'fsck',
  'hash_object',
  'hashes',
  'help',
  'init',
  'rev_parse',
  'sum',
  'verify_commit',
  'verify_tag',
]
cli_sources = files('cat_file_batch.c', 'convert_report.c', 'main.c')
cli_dependencies = [core_dep]
cli_sources += files('verify.c')

subdir('bench')
subdir('checksum')
subdir('map')
subdir('support')

foreach command : [
  'add', 'status', 'commit', 'log', 'checkout', 'gc', 'ls_tree', 'show_ref', 'update_ref',
  'symbolic_ref', 'index_pack', 'unpack_objects', 'count_objects',
]
  if import('fs').exists(command + '.c')
    commands += command
  endif
endforeach

each_command = []
foreach command : commands
  cli_sources += files(command + '.c')
  each_command += 'X(@0@)'.format(command.underscorify())
endforeach
configure_file(output: 'command_list.h', configuration: {'EACH_COMMAND(X)': ' '.join(each_command)})

vcs = executable('vcs', cli_sources, dependencies: cli_dependencies, install: true)
