core_sources += files(
  'create.c',
  'format.c',
  'locate.c',
  'repo.c',
  'shallow.c',
  'trust.c',
  'wildmatch.c',
)

subdir('config')
subdir('refs')
subdir('index')
subdir('names')
subdir('signature')
subdir('fsck')
