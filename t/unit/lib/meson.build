foreach name : ['buffer', 'cursor', 'file', 'lock', 'newfile', 'ordered', 'parallel', 'process', 'system', 'wildmatch', 'workload']
  test(
    'lib-' + name,
    executable('test-' + name, 'test_' + name + '.c', 'harness.c', dependencies: [core_dep, cmocka]),
    suite: name in ['ordered', 'parallel'] ? ['lib', 'threaded'] : ['lib'],
  )
endforeach
