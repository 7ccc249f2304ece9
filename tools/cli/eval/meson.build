cli_sources += files('eval.c', 'pipeline.c', 'progress.c', 'select.c', 'window.c')
