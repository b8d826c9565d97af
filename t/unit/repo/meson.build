foreach name : ['config', 'refs', 'wildmatch']
  test(
    'repo-' + name,
    executable('test-repo-' + name, 'test_' + name + '.c', '../lib/harness.c', dependencies: [core_dep, cmocka]),
    suite: 'repo',
  )
endforeach
