core_sources += files(
  'apply.c',
  'blobs.c',
  'checkout.c',
  'head.c',
  'obstacles.c',
  'plan.c',
  'restore.c',
  'switch.c',
  'walker.c',
)
