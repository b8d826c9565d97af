commands += ['map/export']
cli_sources += files('choose.c')
