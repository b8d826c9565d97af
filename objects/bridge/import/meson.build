core_sources += files(
  'bases.c',
  'fsck.c',
  'gitlinks.c',
  'import.c',
  'outside.c',
  'receive.c',
)
