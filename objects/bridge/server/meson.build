core_sources += files(
)

subdir('receive')
