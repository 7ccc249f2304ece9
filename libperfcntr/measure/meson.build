lib_sources += files('marks.c', 'meter.c', 'ranges.c', 'rotate.c', 'session.c', 'stream.c',
  'streamed.c')
