fs = import('fs')
cmocka = dependency('cmocka', required: get_option('tests'))

# Tests in the suite `threaded` also run under ThreadSanitizer.
if cmocka.found()
  foreach layer : ['lib', 'hash', 'format', 'store', 'map', 'repo', 'index']
    if fs.exists('unit' / layer / 'meson.build')
      subdir('unit' / layer)
    endif
  endforeach
endif
