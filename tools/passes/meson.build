if not get_option('capture') or not has_vulkan
  subdir_done()
endif

# It is preloaded in place of the capture library, with a hidden copy of libperfcntr for the tables.
shared_module('perfcntr-passes',
  files('commands.c', 'layer.c', 'queries.c', 'symbols.c', '../capture/buffer.c', '../capture/ioctl.c',
    '../capture/link.c', '../capture/vk_chain.c', '../expose/turnip_raw.c'),
  dependencies: [perfcntr_private_dep, cc.find_library('dl', required: false)],
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: get_option('libdir') / 'perfcntr')

configure_file(input: 'manifest.json.in', output: 'VkLayer_perfcntr_passes.json',
  configuration: {'folder': '.'})
install_data(
  configure_file(input: 'manifest.json.in', output: 'manifest.installed',
    configuration: {'folder': '../../..' / get_option('libdir') / 'perfcntr'}),
  rename: 'VkLayer_perfcntr_passes.json', install_dir: 'share/vulkan/explicit_layer.d')
