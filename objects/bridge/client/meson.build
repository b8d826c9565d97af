core_sources += files(
  'policy.c',
  'ssh.c',
  'transport.c',
  'url.c',
)

subdir('fetch')
subdir('push')
