core_sources += files('abbreviation.c', 'other_name.c', 'peel.c', 'revision.c', 'shorthand.c')
