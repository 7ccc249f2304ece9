cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

foreach dir : ['unit/chip', 'unit/device', 'unit/metrics', 'unit/events', 'unit/plan', 'unit/msm', 'unit/cli', 'vm/guest', 'vm/stress', 'vm/msm', 'vm/backends', 'bench/formulas', 'bench/sampling', 'bench/live']
  if fs.exists(dir / 'meson.build')
    subdir(dir)
  endif
endforeach

if get_option('fuzz')
  foreach dir : ['fuzz/core', 'fuzz/msm', 'fuzz/metrics', 'fuzz/events', 'fuzz/readers']
    if fs.exists(dir / 'meson.build')
      subdir(dir)
    endif
  endforeach
endif
