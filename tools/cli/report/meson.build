cli_sources += files('diff.c', 'html.c', 'perfetto.c', 'protobuf.c', 'run.c', 'statistics.c',
  'summary.c')

cli_sources += custom_target('page.c', output: 'page.c',
  input: ['embed.py', 'page.html', 'page.css', 'page.js'],
  command: [python, '@INPUT@', '@OUTPUT@'])
