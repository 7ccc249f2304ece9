lib_sources += files('adviser.c', 'figures.c', 'judge.c', 'phases.c')
