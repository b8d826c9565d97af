libdeflate = dependency('libdeflate', required: get_option('libdeflate'))
add_project_arguments('-DHAVE_LIBDEFLATE=@0@'.format(libdeflate.found().to_int()), language: 'c')

core_dependencies += [dependency('dl'), dependency('iconv'), dependency('threads'), dependency('zlib'), libdeflate]
core_sources += files(
  'arena.c',
  'buffer.c',
  'claim.c',
  'compress.c',
  'deflate_short.c',
  'dir_tree.c',
  'dynamic.c',
  'error.c',
  'file.c',
  'lock.c',
  'move.c',
  'newfile.c',
  'ordered.c',
  'owner.c',
  'parallel.c',
  'workload.c',
  'process.c',
  'quote.c',
  'recode.c',
  'running.c',
  'sharing.c',
  'small_file.c',
  'sort.c',
  'temp_dir.c',
  'text.c',
  'wildmatch.c',
)

subdir('hash')
subdir('system')
