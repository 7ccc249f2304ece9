executable('fuzz_readers', 'fuzz_readers.c', dependencies: perfcntr_io_static_dep,
  link_args: '-fsanitize=fuzzer')
