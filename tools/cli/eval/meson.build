cli_sources += files('pipeline.c', 'progress.c')
