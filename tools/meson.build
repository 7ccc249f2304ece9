subdir('cli')
subdir('capture')
subdir('expose')
subdir('passes')

# The library's path is relative to the manifest, so an installation can be moved.
foreach layer : get_option('capture') and has_vulkan ? layers : []
  install_data(
    configure_file(input: manifest_template, output: layer['layer'] + '.installed',
      configuration: layer + {'folder': '../../..' / get_option('libdir') / 'perfcntr'}),
    rename: 'VkLayer_perfcntr_@0@.json'.format(layer['layer']),
    install_dir: 'share/vulkan/explicit_layer.d')
endforeach
