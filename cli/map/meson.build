cli_sources += files('choose.c')
