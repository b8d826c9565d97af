core_sources += files('forest.c', 'inventory.c', 'rebuild.c', 'walk.c')
