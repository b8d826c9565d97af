cli_sources += files('check.c', 'files.c', 'list.c', 'walk.c')
