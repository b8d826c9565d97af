core_sources += files('intake.c', 'pairing.c', 'streams.c')
