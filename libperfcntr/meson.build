lib_sources += files('block.c', 'internal.c', 'store.c', 'text.c')
subdir('chip')
subdir('device')
subdir('events')
subdir('kgsl')
subdir('metrics')
subdir('module')
subdir('msm')
subdir('plan')
subdir('probe')

lib_include = include_directories('include')
lib_deps = [libm, libdrm, dependency('threads')]

libperfcntr = both_libraries('perfcntr', lib_sources,
  include_directories: [lib_include, include_directories('..')],
  dependencies: lib_deps,
  gnu_symbol_visibility: 'hidden',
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

# The tools carry their own copy, so that one file is enough on a phone or in a guest.
perfcntr_static_dep = declare_dependency(link_with: libperfcntr.get_static_lib(),
  include_directories: lib_include, dependencies: lib_deps)

if get_option('tests').allowed() and not meson.is_subproject()
  subdir('examples')
endif
