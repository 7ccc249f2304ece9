cli_sources += files('launch.c', 'plan.c', 'select.c', 'source.c', 'stat.c')
