core_sources += files('find.c', 'pending.c', 'rewrite.c', 'take_in.c')
