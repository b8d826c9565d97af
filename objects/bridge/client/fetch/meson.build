core_sources += files('mirror.c', 'responses.c', 'upstream.c')
