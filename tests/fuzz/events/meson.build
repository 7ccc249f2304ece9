executable('fuzz_events', 'fuzz_events.c', dependencies: perfcntr_static_dep,
  link_args: '-fsanitize=fuzzer')
