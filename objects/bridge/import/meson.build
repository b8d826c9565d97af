core_sources += files(
  'bases.c',
  'fsck.c',
  'gitlinks.c',
  'gitmodules.c',
  'import.c',
  'outside.c',
  'receive.c',
)
