core_sources += files('problems.c', 'reserved.c', 'text_objects.c', 'trees.c')
