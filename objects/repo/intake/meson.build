core_sources += files('intake.c', 'pairing.c', 'shelter.c')
