libdeflate = dependency('libdeflate', required: get_option('libdeflate'))
add_project_arguments('-DHAVE_LIBDEFLATE=@0@'.format(libdeflate.found().to_int()), language: 'c')

core_dependencies += [dependency('dl'), dependency('threads'), dependency('zlib'), libdeflate]
core_sources += files(
  'arena.c',
  'buffer.c',
  'compress.c',
  'dynamic.c',
  'error.c',
  'file.c',
  'newfile.c',
  'ordered.c',
  'parallel.c',
  'quote.c',
  'sort.c',
  'text.c',
)

if import('fs').exists('process.c')
  core_sources += files('process.c')
endif

subdir('hash')
