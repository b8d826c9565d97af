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
foreach mask : ['avx512', 'sha,avx2', 'sse4.1', 'all']
  foreach name : ['registry', 'vectors']
    test(
      'hash-@0@-without-@1@'.format(name, mask),
      hash_tests[name],
      env: {'VCS_CPU_DISABLE': mask},
      suite: 'hash',
    )
  endforeach
endforeach

# The AVX-512 kernels again, in instructions that any x86-64 has. These objects replace the library's.
emulated = []
if host_machine.cpu_family() == 'x86_64' and get_option('b_sanitize') == 'none'
  emulation = static_library(
    'emulated-avx512',
    avx512_sources + files('../../../lib/hash/cpu.c'),
    c_args: ['-DEMULATE_AVX512', '-Wno-psabi'],
    override_options: ['optimization=1', 'debug=false'],
    dependencies: core_dep,
  )
  emulated = [declare_dependency(link_whole: emulation)]
  foreach name : ['batch', 'blake3', 'keccak', 'kernels', 'vectors']
    exe = executable(
      'hash-@0@-emulated'.format(name),
      objects: hash_tests[name].extract_all_objects(recursive: false),
      dependencies: emulated + [core_dep, cmocka],
    )
    test('hash-@0@-emulated'.format(name), exe, suite: 'hash')
  endforeach
endif

subdir('sha1dc')
