cli_sources += files('plan.c', 'plan_json.c', 'report.c')
