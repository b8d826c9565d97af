core_sources += files(
  'download.c',
  'fetch.c',
  'haves.c',
  'listing.c',
  'mirror.c',
  'relay.c',
  'request.c',
  'responses.c',
  'submodules.c',
  'upstream.c',
)
