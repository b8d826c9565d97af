core_sources += files(
  'bridge.c',
  'derive.c',
  'publish.c',
  'refs.c',
  'scratch.c',
  'survey.c',
)
