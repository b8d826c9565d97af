foreach name : ['config', 'ref_writes', 'refs']
  test(
    'repo-' + name,
    executable('test-repo-' + name, 'test_' + name + '.c', '../lib/harness.c', dependencies: [core_dep, cmocka]),
    suite: 'repo',
  )
endforeach

foreach name : ['read', 'update', 'write']
  test(
    'reftable-' + name,
    executable('test-reftable-' + name, '../reftable/test_' + name + '.c', '../lib/harness.c', dependencies: [core_dep, cmocka]),
    suite: 'repo',
  )
endforeach
