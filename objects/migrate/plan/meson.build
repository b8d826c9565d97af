core_sources += files(
  'fetch.c',
  'find.c',
  'history.c',
  'holders.c',
  'lenders.c',
  'match.c',
  'modules_file.c',
  'order.c',
  'plan.c',
  'read.c',
)
