lib_sources += files('block.c', 'containers.c', 'internal.c', 'text.c')
