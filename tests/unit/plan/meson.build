foreach name : ['test_solver', 'test_planner', 'test_sessions', 'test_ranges', 'test_plan_threads']
  executable(name, name + '.c', dependencies: [perfcntr_private_dep, cmocka])
endforeach
