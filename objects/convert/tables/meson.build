core_sources += files('import.c', 'recompute.c', 'verify.c')
