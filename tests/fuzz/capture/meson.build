executable('fuzz_scopes', 'fuzz_scopes.c', dependencies: perfcntr_private_dep,
  link_args: '-fsanitize=fuzzer')
executable('fuzz_protocol', 'fuzz_protocol.c', dependencies: perfcntr_private_dep,
  link_args: '-fsanitize=fuzzer')
