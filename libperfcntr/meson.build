# Each folder may use those before it.
subdir('base')
subdir('chip')
subdir('backend')
subdir('probe')
subdir('metrics')
subdir('events')
subdir('plan')
subdir('measure')
subdir('capture')
subdir('query')
subdir('advice')

lib_include = include_directories('include')
private_include = include_directories('.', '..')
lib_deps = [libm, libdrm, dependency('threads')]

libperfcntr = both_libraries('perfcntr', lib_sources,
  include_directories: [lib_include, private_include],
  dependencies: lib_deps,
  c_args: cc.get_supported_arguments('-fno-semantic-interposition'),
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libperfcntr.map',
  link_depends: 'libperfcntr.map',
  version: meson.project_version(),
  install: true)
install_headers('include/perfcntr.h')
install_headers('../kernel/uapi/perfcntr.h', subdir: 'linux')

import('pkgconfig').generate(libperfcntr,
  description: 'Adreno GPU performance counters and derived metrics')

perfcntr_dep = declare_dependency(link_with: libperfcntr, include_directories: lib_include)
meson.override_dependency('perfcntr', perfcntr_dep)

perfcntr_static_dep = declare_dependency(link_with: libperfcntr.get_static_lib(),
  include_directories: lib_include, dependencies: lib_deps)
# For tests that reach inside.
perfcntr_private_dep = declare_dependency(dependencies: perfcntr_static_dep,
  include_directories: private_include)

if get_option('io')
  subdir('io')
endif
if get_option('tests').allowed() and not meson.is_subproject()
  subdir('examples')
endif
