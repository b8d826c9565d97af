core_sources += files('branch.c', 'likeness.c', 'renames.c', 'status.c')
