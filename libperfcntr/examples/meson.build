foreach name : ['query', 'read_counter', 'stream', 'debugger']
  executable('example-' + name.replace('_', '-'), name + '.c', dependencies: perfcntr_dep)
endforeach

executable('example-dlopen', 'dlopen.cpp', include_directories: lib_include,
  dependencies: dependency('dl'))
