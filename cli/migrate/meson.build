cli_sources += files('jobs.c', 'plan.c', 'plan_json.c', 'report.c', 'warnings.c')
