lib_sources += files('catalog.c', 'columns.c', 'compile.c', 'eval.c', 'fit.c', 'graph.c',
  'likwid.c', 'load.c', 'parse.c', 'program.c', 'rocm.c', 'tape.c', 'totals.c', 'xml.c')
