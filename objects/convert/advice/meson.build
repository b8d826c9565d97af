core_sources += files(
  'hooks.c',
  'id_lists.c',
  'signatures.c',
  'superproject.c',
  'tools.c',
)
