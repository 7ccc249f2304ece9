lib_sources += files('device_plan.c', 'event_plan.c', 'packing.c', 'plan.c', 'solver.c')
