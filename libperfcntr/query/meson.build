lib_sources += files('declare.c', 'device.c', 'program.c', 'query.c', 'read.c', 'rows.c', 'select.c', 'source.c',
  'window.c')
lib_sources += files('select_default.c', 'select_expand.c')
