forced_verdict = files('forced_verdict.c')

foreach name, extra : {'screens': [], 'paths': forced_verdict, 'verdict': []}
  exe = executable('sha1dc-' + name, name + '.c', extra, dependencies: [core_dep, cmocka])
  test('sha1dc-' + name, exe, suite: 'hash')
  foreach mask : name == 'screens' ? [] : ['avx512', 'sha,avx512', 'all']
    test(
      'sha1dc-@0@-without-@1@'.format(name, mask),
      exe,
      env: {'VCS_CPU_DISABLE': mask},
      suite: 'hash',
    )
  endforeach
  if emulated.length() > 0
    exe = executable(
      'sha1dc-@0@-emulated'.format(name),
      objects: exe.extract_all_objects(recursive: false),
      dependencies: emulated + [core_dep, cmocka],
    )
    test('sha1dc-@0@-emulated'.format(name), exe, suite: 'hash')
  endif
endforeach
