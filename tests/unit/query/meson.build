executable('test_query', 'test_query.c', dependencies: [perfcntr_static_dep, cmocka])
if get_option('io')
  executable('test_files', 'test_files.c', dependencies: [perfcntr_io_dep, cmocka])
endif
