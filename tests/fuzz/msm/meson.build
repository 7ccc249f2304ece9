executable('fuzz_records', 'fuzz_records.c', dependencies: perfcntr_static_dep,
  link_args: '-fsanitize=fuzzer')
