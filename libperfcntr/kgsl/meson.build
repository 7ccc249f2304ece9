lib_sources += files('kgsl.c')
