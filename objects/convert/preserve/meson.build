core_sources += files(
  'choice.c',
  'entry.c',
  'preserve.c',
  'record.c',
  'relocate.c',
  'server.c',
  'settings.c',
  'transfer.c',
  'transfer_config.c',
  'transfer_files.c',
)
