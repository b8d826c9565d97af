core_sources += files(
  'extensions.c',
  'index.c',
  'parse.c',
  'read.c',
  'split.c',
  'write.c',
)
