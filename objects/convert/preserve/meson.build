core_sources += files(
  'choice.c',
  'entry.c',
  'preserve.c',
  'record.c',
  'relocate.c',
  'server.c',
  'settings.c',
)
