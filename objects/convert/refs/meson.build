core_sources += files(
  'new_objects.c',
  'notes_tree.c',
  'old_id_notes.c',
  'rekey.c',
  'rekey_undo.c',
  'rewrite.c',
)
