cli_sources += files('chip.c', 'devices.c', 'events.c', 'list.c', 'metrics.c', 'processes.c',
  'search.c')
