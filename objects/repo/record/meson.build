core_sources += files('hooks.c')
