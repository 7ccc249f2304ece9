lib_sources += files('catalog.c', 'columns.c', 'compile.c', 'eval.c', 'fingerprint.c', 'fit.c',
  'graph.c', 'load.c', 'parse.c', 'program.c', 'quantity.c', 'tape.c', 'totals.c')
lib_sources += files('likwid/columns.c', 'likwid/load.c')
lib_sources += files('rocm/columns.c', 'rocm/load.c', 'rocm/xml.c')
