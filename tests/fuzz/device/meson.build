executable('fuzz_device', 'fuzz_device.c', '../../../kernel/msm/support.c',
  dependencies: perfcntr_static_dep, link_args: '-fsanitize=fuzzer')
