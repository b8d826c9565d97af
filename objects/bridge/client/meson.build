core_sources += files(
  'clone.c',
  'helper.c',
  'lfs.c',
  'policy.c',
  'ssh.c',
  'transport.c',
  'url.c',
)

subdir('fetch')
subdir('push')
