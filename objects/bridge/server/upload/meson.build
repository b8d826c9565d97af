core_sources += files(
  'ancestry.c',
  'deepen.c',
  'fetch.c',
  'reply.c',
  'request.c',
  'session.c',
  'settings.c',
  'shown_refs.c',
  'version_0.c',
  'version_2.c',
  'wants.c',
)
