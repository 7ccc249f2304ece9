cost_source = files('cost.c')

executable('odd-client', 'odd_client.c', 'raw_gpu.c',
  include_directories: [lib_include, private_include], dependencies: dependency('threads'))
executable('submit-cost', 'submit_cost.c', 'raw_gpu.c', cost_source,
  include_directories: [lib_include, private_include])
shared_module('other-driver', 'other_driver.c', include_directories: [lib_include, private_include])
