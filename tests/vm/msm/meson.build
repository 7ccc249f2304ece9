# Both use the library's internals, which only the static library shows.
executable('msm-client', 'client.c',
  include_directories: include_directories('../../..'),
  dependencies: perfcntr_static_dep)
executable('msm-support', 'support.c', '../../../kernel/msm/support.c',
  include_directories: include_directories('../../..'),
  dependencies: perfcntr_static_dep)
