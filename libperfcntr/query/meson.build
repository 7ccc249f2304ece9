lib_sources += files('declare.c', 'device.c', 'nesting.c', 'program.c', 'query.c', 'read.c',
  'rows.c', 'select.c', 'select_default.c', 'select_expand.c', 'source.c', 'window.c')
