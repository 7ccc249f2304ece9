cli_sources += files('eval.c', 'lookup.c', 'pipeline.c', 'progress.c', 'select.c', 'stored.c',
  'window.c')
