core_sources += files(
  'additions.c',
  'build.c',
  'import.c',
  'recompute.c',
  'rename.c',
  'text_filter.c',
  'verify.c',
)
