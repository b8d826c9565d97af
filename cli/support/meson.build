cli_sources += files(
  'command.c',
  'human.c',
  'json.c',
  'message.c',
  'options.c',
  'output.c',
  'progress.c',
  'quote.c',
  'signals.c',
  'suggest.c',
  'usage.c',
  'values.c',
)
