core_sources += files('find.c', 'former.c', 'pending.c', 'rewrite.c', 'take_in.c')
