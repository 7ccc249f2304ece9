executable('odd-client', 'odd_client.c', include_directories: private_include,
  dependencies: dependency('threads'))
