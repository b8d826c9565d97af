cmocka = dependency('cmocka', required: get_option('tests'))

# Tests in the suite `threaded` also run under ThreadSanitizer.
if cmocka.found()
  foreach layer : ['lib', 'hash', 'format', 'store', 'map', 'repo', 'index']
    subdir('unit' / layer)
  endforeach
endif

if get_option('tests').allowed()
  subdir('fuzz')
endif
