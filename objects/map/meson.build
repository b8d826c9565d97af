core_sources += files(
  'borrow.c',
  'derive.c',
  'derive_source.c',
  'encode.c',
  'file.c',
  'merge.c',
  'move.c',
  'set.c',
  'table.c',
  'text_read.c',
  'text_write.c',
  'writer.c',
)
