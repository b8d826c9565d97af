core_sources += files('delta_search.c', 'inventory.c', 'reuse.c', 'walk.c')
