cli_sources = files('clock.c', 'memory.c', 'message.c', 'options.c')
cli_deps = [perfcntr_static_dep, dependency('jansson')]
cli_args = []

subdir('check')
subdir('doctor')
subdir('eval')
subdir('frames')
subdir('list')
subdir('live')
subdir('read')
subdir('record')
subdir('report')
subdir('top')
subdir('write')

cli_include = include_directories('.')
cli_lib = static_library('cli', cli_sources, c_args: cli_args, dependencies: cli_deps,
  include_directories: cli_include)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: cli_deps,
  include_directories: cli_include)

executable('perfcntr-cli', 'main.c', dependencies: cli_dep, install: true)
