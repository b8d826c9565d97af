core_sources += files('additions.c', 'build.c', 'import.c', 'recompute.c', 'verify.c')
