commands += ['map/export']
commands += ['map/build', 'map/import', 'map/rewrite', 'map/verify']
cli_sources += files('choose.c')
