core_sources += files(
  'from_text.c',
  'import.c',
  'originals.c',
  'published_read.c',
  'published_write.c',
  'recompute.c',
  'verify.c',
)
