# The registry, in the order it is shown. NAME.c defines `const struct vcs_hash NAME_algorithm`.
hash_algorithms = [
  'sha1',
  'sha256',
  'blake2b',
  'highwayhash',
  'blake2bp',
  'blake2s',
  'blake2sp',
  'blake3',
  'sha512_256',
  'sha3_256',
  'shake128',
  'k12',
  'blake2b_512',
  'highwayhash64',
  'highwayhash128',
  'siphash',
  'siphash13',
  'siphash128',
  'halfsiphash',
  'siptreehash',
  'siptreehash13',
  'poly1305',
  'md5',
]

core_dependencies += [dependency('libcrypto'), dependency('libb2')]

each_algorithm = []
foreach name : hash_algorithms
  if import('fs').exists(name + '.c')
    each_algorithm += 'X(@0@)'.format(name)
  endif
endforeach
configure_file(
  output: 'registered.h',
  configuration: {'EACH_ALGORITHM(X)': ' '.join(each_algorithm)},
)

foreach file : run_command('sh', '-c', 'cd "$0" && ls *.c simd/*.c', meson.current_source_dir(), check: true).stdout().split()
  if not file.startswith('simd/') or file.contains('_neon') == (host_machine.cpu_family() == 'aarch64')
    core_sources += files(file)
  endif
endforeach
