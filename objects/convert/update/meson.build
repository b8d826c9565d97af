core_sources += files('boundary.c', 'history.c', 'plan.c', 'record.c', 'two_way.c', 'update.c')
