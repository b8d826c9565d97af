core_sources += files(
  'bases.c',
  'gitlinks.c',
  'import.c',
  'outside.c',
  'receive.c',
)
