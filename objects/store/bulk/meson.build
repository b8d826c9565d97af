core_sources += files('inventory.c', 'walk.c')
