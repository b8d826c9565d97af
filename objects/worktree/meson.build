core_sources += files(
  'attributes.c',
  'compare.c',
  'ignore.c',
  'pathspec.c',
  'pattern.c',
  'untracked.c',
  'worktree.c',
)

subdir('add')
subdir('checkout')
subdir('commit')
subdir('status')
