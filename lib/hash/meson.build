core_dependencies += [dependency('libcrypto'), dependency('libb2')]
core_sources += files(
  'batch.c',
  'blake2b.c',
  'blocks.c',
  'cpu.c',
  'hash.c',
  'highwayhash.c',
  'registry.c',
  'sha1.c',
  'sha256.c',
)

if host_machine.cpu_family() == 'x86_64'
  core_sources += files(
    'simd/highwayhash_avx2.c',
    'simd/highwayhash_sse41.c',
    'simd/sha1_shani.c',
    'simd/sha256_shani.c',
  )
endif
