cli_sources += files('advice.c', 'speeds.c', 'store.c', 'survey.c')
