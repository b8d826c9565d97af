core_sources += files(
  'derive.c',
  'encode.c',
  'file.c',
  'merge.c',
  'set.c',
  'table.c',
  'text_read.c',
  'text_write.c',
  'writer.c',
)
