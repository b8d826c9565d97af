core_sources += files('boundary.c', 'filter.c', 'history.c', 'plan.c', 'record.c', 'update.c')
