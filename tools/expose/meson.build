if not get_option('capture') or not cc.has_header('GLES2/gl2ext.h')
  subdir_done()
endif

# As in the capture library, dlsym() must end in a jump.
interposers = static_library('interposers', interposer_sources,
  include_directories: private_include,
  override_options: ['optimization=2', 'b_sanitize=none'],
  c_args: '-foptimize-sibling-calls',
  gnu_symbol_visibility: 'hidden', pic: true)

expose_sources = files('gl_amd.c', 'gl_hooks.c', 'gl_intel.c', 'gl_query.c', 'offer.c',
  'own_submits.c')
if has_vulkan
  expose_sources += files('layer.c', 'pass_fences.c', 'turnip.c', 'turnip_raw.c') + layer_core
  layers += {'layer': 'expose', 'library': 'expose',
    'description': 'Offers metrics through VK_KHR_performance_query, for perfcntr-cli expose'}
  configure_file(input: manifest_template, output: 'VkLayer_perfcntr_expose.json',
    configuration: layers[-1] + {'folder': '.'})
endif

# Its copy of libperfcntr is hidden, since the debugger may be linked against another.
shared_module('perfcntr-expose', expose_sources,
  objects: interposers.extract_all_objects(recursive: false),
  dependencies: [perfcntr_private_dep, cc.find_library('dl', required: false)],
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: get_option('libdir') / 'perfcntr')
