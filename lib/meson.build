libdeflate = dependency('libdeflate', required: get_option('libdeflate'))
add_project_arguments('-DHAVE_LIBDEFLATE=@0@'.format(libdeflate.found().to_int()), language: 'c')

core_dependencies += [dependency('dl'), dependency('threads'), dependency('zlib'), libdeflate]
core_sources += files(
  'arena.c',
  'buffer.c',
  'claim.c',
  'compress.c',
  'deflate_short.c',
  'dynamic.c',
  'error.c',
  'file.c',
  'lock.c',
  'newfile.c',
  'ordered.c',
  'parallel.c',
  'process.c',
  'quote.c',
  'running.c',
  'sharing.c',
  'sort.c',
  'text.c',
  'wildmatch.c',
)

subdir('hash')
