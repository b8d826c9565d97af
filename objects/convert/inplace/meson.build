core_sources += files(
  'advice.c',
  'alternates.c',
  'backup.c',
  'convert.c',
  'journal.c',
  'remotes.c',
  'repo_set.c',
  'settings.c',
  'summary.c',
  'swap.c',
  'undo.c',
)
