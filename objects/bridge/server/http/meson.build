core_sources += files(
  'body.c',
  'request.c',
)
