cmocka = dependency('cmocka', required: get_option('tests'))

# Tests in the suite `threaded` also run under ThreadSanitizer.
if cmocka.found()
  foreach layer : ['lib', 'hash', 'format', 'store', 'map', 'repo', 'index', 'bridge']
    subdir('unit' / layer)
  endforeach

  # The command and the library's client, with a collision detector that convicts marked blocks.
  executable(
    'forced-vcs',
    forced_verdict,
    objects: vcs.extract_all_objects(recursive: false),
    dependencies: cli_dependencies,
  )
  executable(
    'forced-client',
    forced_verdict,
    files('library/conversion.c', 'library/hashing.c', 'library/main.c', 'library/store.c'),
    link_with: api,
    dependencies: core_dep,
  )
endif

if get_option('tests').allowed()
  subdir('fuzz')
endif
