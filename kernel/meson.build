# The part of the modules that the library's sim device compiles too.
lib_sources += files('core/sampler.c', 'core/slots.c', 'core/stream.c',
  'sim/faults.c', 'sim/registers.c', 'sim/workload.c')
lib_sources += custom_target('rates', input: 'sim/gen_rates.py', output: 'rates.c',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files: [register_data, files('sim/workload.json')])
