store_support = static_library(
  'store-support',
  'support.c',
  '../lib/harness.c',
  dependencies: [core_dep, cmocka],
)
store_tests = {
  'alternates': [],
  'compress': [],
  'delta': [],
  'emitter': [],
  'hashed_output': [],
  'indexer': [],
  'loose': [],
  'odb': [],
  'pack': [],
  'sort': [],
  'write': [],
}
if libgit2.found()
  store_tests += {'oracle': [libgit2]}
endif

foreach name, extra : store_tests
  test(
    'store-' + name,
    executable(
      'store-' + name,
      'test_' + name + '.c',
      link_with: store_support,
      dependencies: [core_dep, cmocka, extra],
    ),
    suite: name in ['emitter', 'hashed_output', 'odb', 'sort'] ? ['store', 'threaded'] : ['store'],
  )
endforeach
