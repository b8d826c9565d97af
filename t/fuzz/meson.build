fuzz_targets = static_library(
  'fuzz-targets',
  files('encodings.c', 'index.c', 'objects.c', 'packs.c', 'refs.c', 'support.c', 'tables.c', 'texts.c'),
  files('bridge.c', 'client.c', 'compare.c', 'server.c', 'wire.c'),
  '../../cli/checksum/list.c',
  dependencies: core_dep,
)

test(
  'fuzz-replay',
  executable('fuzz-replay', 'replay.c', link_with: fuzz_targets, dependencies: core_dep),
  args: meson.current_source_dir() / 'inputs',
  suite: 'fuzz',
)

# It needs clang, and the instrumented build that ./run sets up.
executable(
  'fuzzer',
  'libfuzzer.c',
  link_with: fuzz_targets,
  link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=file_map,--wrap=file_unmap'],
  dependencies: core_dep,
  build_by_default: false,
)
