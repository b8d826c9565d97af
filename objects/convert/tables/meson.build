core_sources += files(
  'import.c',
  'originals.c',
  'published_read.c',
  'published_write.c',
  'recompute.c',
  'verify.c',
)
