core_sources += files('bundle.c', 'bundle_header.c', 'source.c')
