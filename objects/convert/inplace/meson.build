core_sources += files(
  'advice.c',
  'convert.c',
  'idle.c',
  'journal.c',
  'movable.c',
  'owner.c',
  'parts.c',
  'settings.c',
  'site.c',
  'summary.c',
  'swap.c',
  'undo.c',
)
