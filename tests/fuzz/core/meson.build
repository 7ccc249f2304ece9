executable('fuzz_core', 'fuzz_core.c', dependencies: perfcntr_static_dep,
  link_args: '-fsanitize=fuzzer')
