core_sources += files(
  'connectivity.c',
  'files.c',
  'findings.c',
  'fsck.c',
  'graph.c',
  'objects.c',
  'policy.c',
  'roots.c',
  'special_blobs.c',
  'tables.c',
  'targets.c',
  'tree_runs.c',
)
