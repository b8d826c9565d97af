core_sources += files('blobs.c', 'stage.c')
