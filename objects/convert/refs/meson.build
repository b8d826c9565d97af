core_sources += files('names.c', 'rekey.c', 'rekey_undo.c', 'rewrite.c')
