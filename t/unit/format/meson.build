foreach name : ['ids', 'parsers', 'translate']
  test(
    'format-' + name,
    executable('format-' + name, 'test_' + name + '.c', dependencies: [core_dep, cmocka]),
    suite: 'format',
  )
endforeach
