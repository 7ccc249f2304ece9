project('perfcntr', 'c', 'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'cpp_std=c++17', 'warning_level=2',
                    'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
python = find_program('python3')

# Without contraction, every path through the evaluator rounds alike on every CPU.
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-ffp-contract=off',
  '-Wno-unused-parameter', '-Wshadow', '-Wvla', language: ['c', 'cpp'])
add_project_arguments('-Wmissing-prototypes', '-Wstrict-prototypes', language: 'c')

libm = cc.find_library('m')
libdrm = dependency('libdrm', required: get_option('libdrm'))
add_project_arguments('-DHAVE_LIBDRM=@0@'.format(libdrm.found().to_int()), language: 'c')

fs = import('fs')
lib_sources = []
subdir('registers')
subdir('kernel')
subdir('libperfcntr')
if get_option('tools') and get_option('io') and not meson.is_subproject()
  subdir('tools')
  subdir('packaging')
endif
if get_option('tests').allowed() and not meson.is_subproject()
  subdir('tests')
endif
