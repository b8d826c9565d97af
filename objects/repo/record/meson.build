core_sources += files(
  'blobs.c',
  'commit.c',
  'commit_hooks.c',
  'lineage.c',
  'message.c',
  'named.c',
  'stage.c',
  'trees.c',
)
