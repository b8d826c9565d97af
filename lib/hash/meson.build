# The registry, in the order it is shown. NAME.c defines `const struct vcs_hash NAME_algorithm`.
hash_algorithms = [
  'sha1',
  'sha256',
  'blake2b',
  'highwayhash',
]

core_dependencies += [dependency('libcrypto'), dependency('libb2')]
core_sources += files(
  'batch.c',
  'blocks.c',
  'cpu.c',
  'hash.c',
  'registry.c',
)

each_algorithm = []
foreach name : hash_algorithms
  core_sources += files(name + '.c')
  each_algorithm += 'X(@0@)'.format(name)
endforeach
configure_file(
  output: 'registered.h',
  configuration: {'EACH_ALGORITHM(X)': ' '.join(each_algorithm)},
)

if host_machine.cpu_family() == 'x86_64'
  core_sources += files(
    'simd/highwayhash_avx2.c',
    'simd/highwayhash_sse41.c',
    'simd/sha1_shani.c',
    'simd/sha256_shani.c',
  )
endif
