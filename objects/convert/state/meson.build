core_sources += files(
  'annex.c',
  'id_file.c',
  'index.c',
  'kept.c',
  'optional_roots.c',
  'rerere.c',
  'state.c',
  'svn.c',
)
