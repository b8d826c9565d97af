core_sources += files('commit.c', 'message.c', 'parents.c', 'trees.c')
