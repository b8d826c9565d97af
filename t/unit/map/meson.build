foreach name : ['derive', 'file', 'merge', 'table', 'text']
  test(
    'map-' + name,
    executable(
      'test-map-' + name,
      'test_' + name + '.c',
      'support.c',
      '../lib/harness.c',
      dependencies: [core_dep, cmocka],
    ),
    suite: name == 'merge' ? ['map', 'threaded'] : ['map'],
  )
endforeach
