core_sources += files('rekey.c', 'rekey_undo.c', 'rewrite.c')
