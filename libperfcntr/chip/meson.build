lib_sources += files('chip.c')
