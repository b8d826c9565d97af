core_sources += files('check.c', 'format.c')
