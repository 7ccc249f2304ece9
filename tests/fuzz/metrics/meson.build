foreach name : ['fuzz_formula', 'fuzz_xml', 'fuzz_likwid']
  executable(name, name + '.c', 'exercise.c', dependencies: perfcntr_static_dep,
    link_args: '-fsanitize=fuzzer')
endforeach
if yaml.found()
  executable('fuzz_yaml', 'fuzz_yaml.c', 'exercise.c', dependencies: perfcntr_io_private_dep,
    link_args: '-fsanitize=fuzzer')
endif
