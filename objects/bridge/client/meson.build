core_sources += files(
)

subdir('push')
