lib_sources += files('builtins.c', 'chip.c')
