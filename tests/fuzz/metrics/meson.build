foreach name : ['fuzz_formula', 'fuzz_xml', 'fuzz_likwid']
  executable(name, name + '.c', 'exercise.c', dependencies: perfcntr_static_dep,
    link_args: '-fsanitize=fuzzer')
endforeach
