core_sources += files('blobs.c', 'named.c', 'stage.c')
