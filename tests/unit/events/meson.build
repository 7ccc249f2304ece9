executable('test_events', 'test_events.c', dependencies: [perfcntr_static_dep, cmocka])
