core_sources += files('modules.c', 'names.c')
