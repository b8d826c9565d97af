core_sources += files('apply.c', 'check.c', 'checkout.c', 'head.c', 'plan.c', 'walker.c')
