lib_sources += files('counters.c', 'device.c', 'sim.c', 'sim_spec.c', 'stream.c', 'tally.c',
  'uapi.c')
