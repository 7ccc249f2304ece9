executable('fuzz_records', 'fuzz_records.c', dependencies: perfcntr_private_dep,
  link_args: '-fsanitize=fuzzer')
