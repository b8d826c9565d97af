core_sources += files(
  'create.c',
  'date.c',
  'environment.c',
  'foreign_alternates.c',
  'format.c',
  'gc_pid.c',
  'hooks.c',
  'identity.c',
  'init.c',
  'locate.c',
  'modules.c',
  'other_hash.c',
  'other_ids.c',
  'repo.c',
  'roots.c',
  'shallow.c',
  'shared.c',
  'template.c',
  'trust.c',
  'work_trees.c',
)

subdir('config')
subdir('incoming')
subdir('index')
subdir('intake')
subdir('refs')
