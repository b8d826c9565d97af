core_sources += files('boundary.c', 'history.c', 'plan.c', 'record.c', 'update.c')
