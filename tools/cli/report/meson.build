cli_sources += files('diff.c', 'html.c', 'packets.c', 'perfetto.c', 'protobuf.c', 'run.c',
  'statistics.c', 'summary.c', 'threshold.c')

cli_sources += custom_target('page.c', output: 'page.c',
  input: ['embed.py', 'page.html', 'page.css', 'page.js'],
  command: [python, '@INPUT@', '@OUTPUT@'])
