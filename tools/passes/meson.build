if not get_option('capture') or not has_vulkan
  subdir_done()
endif

# It is preloaded in place of the capture library, with a hidden copy of libperfcntr for the tables.
shared_module('perfcntr-passes',
  files('commands.c', 'layer.c', 'queries.c', '../capture/buffer.c', '../capture/ioctl.c',
    '../capture/link.c', '../capture/symbols.c', '../expose/turnip_raw.c'), layer_core,
  dependencies: [perfcntr_private_dep, cc.find_library('dl', required: false)],
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: get_option('libdir') / 'perfcntr')

layers += {'layer': 'passes', 'library': 'passes',
  'description': 'Measures render passes and dispatches for perfcntr-cli run'}
configure_file(input: manifest_template, output: 'VkLayer_perfcntr_passes.json',
  configuration: layers[-1] + {'folder': '.'})
