executable('fuzz_readers', 'fuzz_readers.c', dependencies: cli_dep,
  link_args: '-fsanitize=fuzzer')
