core_sources += files(
  'create.c',
  'date.c',
  'format.c',
  'identity.c',
  'locate.c',
  'repo.c',
  'shallow.c',
  'shared.c',
  'trust.c',
  'wildmatch.c',
)

subdir('config')
subdir('refs')
subdir('index')
subdir('intake')
subdir('names')
subdir('signature')
subdir('fsck')
subdir('worktree')
subdir('checkout')
subdir('gc')
subdir('history')
subdir('incoming')
subdir('record')
subdir('status')
