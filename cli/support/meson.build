# The remote helper needs these too.
message_sources = files('human.c', 'message.c', 'output.c', 'progress.c', 'signals.c')
cli_sources += message_sources
cli_sources += files(
  'algorithm.c',
  'command.c',
  'date_text.c',
  'input.c',
  'json.c',
  'left_to_git.c',
  'options.c',
  'status_text.c',
  'stats.c',
  'suggest.c',
  'tree_listing.c',
  'usage.c',
  'values.c',
  'view.c',
)
