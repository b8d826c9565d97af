foreach name : ['bytes', 'git']
  test(
    'index-' + name,
    executable(
      'test-index-' + name,
      'test_' + name + '.c',
      '../lib/harness.c',
      dependencies: [core_dep, cmocka],
    ),
    suite: 'index',
  )
endforeach
