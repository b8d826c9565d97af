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
  'sha512',
  'sha384',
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

core_dependencies += dependency('libcrypto')
core_sources += files(
  'batch.c',
  'blake2.c',
  'blake2_parallel.c',
  'blake3_batch.c',
  'blocks.c',
  'cpu.c',
  'hash.c',
  'highwayhash_family.c',
  'k12_sponge.c',
  'params.c',
  'registry.c',
  'sha1dc/detector.c',
  'sha1dc/sha1dc.c',
  'sha1dc/verdict.c',
  'sha512_family.c',
  'sip.c',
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

kernel_sources = files(
  'blake2b_portable.c',
  'blake2s_portable.c',
  'blake3_portable.c',
  'keccak.c',
  'sha1dc/portable.c',
)
if host_machine.cpu_family() == 'x86_64'
  # The tests build these a second time, with EMULATE_AVX512.
  avx512_sources = files(
    'sha1dc/avx512.c',
    'simd/blake2b_avx512.c',
    'simd/blake2s_avx512.c',
    'simd/blake3_avx512.c',
    'simd/keccak_avx512.c',
    'simd/sha512_avx512.c',
  )
  kernel_sources += avx512_sources
  kernel_sources += files(
    'sha1dc/avx2.c',
    'simd/blake2b_avx2.c',
    'simd/blake2s_avx2.c',
    'simd/blake3_avx2.c',
    'simd/highwayhash_avx2.c',
    'simd/highwayhash_sse41.c',
    'simd/keccak_avx2.c',
    'simd/keccak_bmi.c',
    'simd/poly1305_avx2.c',
    'simd/sha1_shani.c',
    'simd/sha256_avx2.c',
    'simd/sha256_shani.c',
    'simd/sha512_avx2.c',
    'simd/siptree_avx2.c',
  )
elif host_machine.cpu_family() == 'aarch64'
  kernel_sources += files('sha1dc/neon.c', 'simd/highwayhash_neon.c')
endif
