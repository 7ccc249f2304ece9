cli_sources += files('eval.c', 'lookup.c', 'pipeline.c', 'probe.c', 'progress.c', 'select.c',
  'stored.c', 'sum.c', 'window.c')
