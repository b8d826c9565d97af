core_sources += files(
  'check.c',
  'client.c',
  'direct.c',
  'hooks.c',
  'policy.c',
  'proc_receive.c',
  'program.c',
  'receive.c',
  'through_git.c',
  'updates.c',
  'work_tree.c',
)
