test(
  'bridge-reply',
  executable('test-bridge-reply', 'test_reply.c', dependencies: [core_dep, cmocka]),
  suite: ['bridge', 'threaded'],
)
