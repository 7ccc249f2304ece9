cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

subdir('unit/chip')
subdir('unit/device')
subdir('unit/events')
subdir('unit/metrics')
subdir('unit/msm')
subdir('unit/plan')
subdir('unit/query')

subdir('vm/backends')
subdir('vm/capture')
subdir('vm/guest')
subdir('vm/mesa')
subdir('vm/msm')
subdir('vm/stress')

subdir('debuggers')

subdir('bench/formulas')
subdir('bench/live')

if get_option('fuzz')
  subdir('fuzz/capture')
  subdir('fuzz/core')
  subdir('fuzz/device')
  subdir('fuzz/events')
  subdir('fuzz/metrics')
  subdir('fuzz/msm')
  subdir('fuzz/readers')
endif
