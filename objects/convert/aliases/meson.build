core_sources += files('needed.c', 'plan.c', 'sources.c')
