lib_sources += files('node.c', 'obstacles.c', 'probe.c')
