lib_sources += files('ranges.c', 'rotate.c', 'session.c', 'stream.c', 'streamed.c')
