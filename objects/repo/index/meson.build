core_sources += files(
  'ewah.c',
  'extensions.c',
  'index.c',
  'parse.c',
  'read.c',
  'split.c',
  'write.c',
)
