core_sources += files('notes_tree.c', 'old_id_notes.c')
