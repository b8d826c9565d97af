core_dependencies += [dependency('libcrypto'), dependency('libb2')]
core_sources += files(
  'blake2b.c',
  'hash.c',
  'highwayhash.c',
  'registry.c',
  'sha1.c',
  'sha256.c',
)
