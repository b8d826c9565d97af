core_sources += files('form.c', 'programs.c', 'settings.c', 'verify.c')
