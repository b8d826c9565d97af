core_sources += files(
  'channel.c',
  'http.c',
  'local_git.c',
  'push.c',
  'relay.c',
  'remote_refs.c',
  'skeleton.c',
  'skeleton_plan.c',
)
