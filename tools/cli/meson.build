cli_sources = files('memory.c', 'message.c', 'options.c')
cli_deps = [perfcntr_static_dep, dependency('jansson')]
cli_args = []

foreach dir : ['eval', 'read', 'write', 'report', 'live', 'record', 'top', 'list', 'check', 'doctor', 'frames']
  if fs.exists(dir / 'meson.build')
    subdir(dir)
  endif
endforeach

cli_include = include_directories('.')
cli_lib = static_library('cli', cli_sources, c_args: cli_args, dependencies: cli_deps,
  include_directories: cli_include)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: cli_deps,
  include_directories: cli_include)

executable('perfcntr-cli', 'main.c', link_whole: cli_lib, dependencies: cli_deps, install: true,
  link_args: ['-Wl,--warn-unresolved-symbols', '-no-pie'])
