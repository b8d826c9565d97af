core_sources += files(
  'branch.c',
  'changes.c',
  'likeness.c',
  'renames.c',
  'status.c',
  'submodules.c',
)
