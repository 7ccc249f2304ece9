foreach name : ['test_core', 'test_counters', 'test_stream']
  executable(name, name + '.c', dependencies: [perfcntr_static_dep, cmocka])
endforeach
