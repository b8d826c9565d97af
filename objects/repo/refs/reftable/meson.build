core_sources += files(
  'compact.c',
  'merge.c',
  'record.c',
  'reftable.c',
  'scan.c',
  'stack.c',
  'table.c',
  'update.c',
  'writer.c',
)
