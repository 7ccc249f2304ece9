lib_sources += files('claim.c', 'drm.c', 'job.c', 'open.c')
