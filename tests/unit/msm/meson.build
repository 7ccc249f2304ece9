executable('test_decoder', 'test_decoder.c', dependencies: [perfcntr_private_dep, cmocka])

faked = []
foreach call : ['clock_gettime', 'clock_nanosleep', 'close', 'ioctl', 'read']
  faked += '-Wl,--wrap=' + call
endforeach
executable('test_msm', 'test_msm.c', 'fake_jobs.c', 'fake_msm.c',
  dependencies: [perfcntr_private_dep, cmocka], link_args: faked)
