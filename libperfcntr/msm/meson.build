lib_sources += files('config.c', 'decoder.c', 'msm.c', 'sampler.c')
