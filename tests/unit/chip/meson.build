foreach name : ['test_chip', 'test_workload']
  executable(name, name + '.c', dependencies: [perfcntr_static_dep, cmocka])
endforeach
