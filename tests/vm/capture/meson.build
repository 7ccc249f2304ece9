executable('odd-client', 'odd_client.c', include_directories: [lib_include, private_include],
  dependencies: dependency('threads'))
