core_sources += files('commit.c', 'commit_hooks.c', 'message.c', 'parents.c', 'trees.c')
