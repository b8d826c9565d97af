hash_tests = {}
foreach name : [
  'batch',
  'blake2',
  'blake3',
  'highwayhash',
  'keccak',
  'kernels',
  'keyed',
  'registry',
  'vectors',
]
  exe = executable(
    'hash-' + name,
    name + '.c',
    c_args: '-DVECTORS="@0@"'.format(meson.current_source_dir() / 'vectors'),
    dependencies: [core_dep, cmocka],
  )
  test('hash-' + name, exe, suite: 'hash')
  hash_tests += {name: exe}
endforeach

# What a lesser CPU would choose must work too.
foreach mask : ['sha,avx2', 'sse4.1', 'all']
  foreach name : ['registry', 'vectors']
    test(
      'hash-@0@-without-@1@'.format(name, mask),
      hash_tests[name],
      env: {'VCS_CPU_DISABLE': mask},
      suite: 'hash',
    )
  endforeach
endforeach
