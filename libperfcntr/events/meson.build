lib_sources += files('groups.c', 'load.c', 'masks.c', 'query.c', 'reader.c')
