foreach name : ['test_catalog', 'test_fast_paths', 'test_formulas', 'test_instances', 'test_totals']
  executable(name, name + '.c', 'fixture.c', dependencies: [perfcntr_static_dep, cmocka])
endforeach
