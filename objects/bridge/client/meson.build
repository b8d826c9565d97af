core_sources += files(
  'clone.c',
  'helper.c',
  'lfs.c',
  'policy.c',
  'ssh.c',
  'transport.c',
)

subdir('fetch')
subdir('push')
