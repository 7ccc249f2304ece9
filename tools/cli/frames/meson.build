cli_sources += files('frames.c', 'program.c', 'source.c')
