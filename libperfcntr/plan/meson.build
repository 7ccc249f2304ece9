lib_sources += files('device_plan.c', 'event_plan.c', 'packing.c', 'plan.c', 'ranges.c',
  'rotate.c', 'session.c', 'solver.c', 'streamed.c')
