core_sources += files('problems.c', 'reserved.c', 'submodule_rules.c', 'text_objects.c', 'trees.c')
