lib_sources += files('catalog.c', 'columns.c', 'compile.c', 'eval_block.c', 'eval_sample.c',
  'fingerprint.c', 'fit.c', 'graph.c', 'lanes.c', 'load.c', 'parse.c', 'program.c',
  'quantity.c', 'steps.c', 'totals.c', 'totals_results.c', 'totals_stretch.c', 'walk.c')
lib_sources += files('likwid/columns.c', 'likwid/load.c')
lib_sources += files('rocm/columns.c', 'rocm/load.c', 'rocm/xml.c')
