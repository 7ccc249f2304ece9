lib_sources += files('obstacles.c', 'open.c', 'probe.c', 'processes.c')
