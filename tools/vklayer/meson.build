vulkan = dependency('vulkan', required: get_option('vulkan'))
if not vulkan.found()
  subdir_done()
endif

# The loader may unload a layer between a program's instances; the connection must outlast that.
shared_module('VkLayer_perfcntr_frames', 'layer.c', 'link.c',
  dependencies: [vulkan.partial_dependency(compile_args: true), dependency('threads')],
  gnu_symbol_visibility: 'hidden', link_args: '-Wl,-z,nodelete', install: true)

# Paths are relative to the manifest, so an installation can be moved.
configure_file(input: 'manifest.json.in', output: 'VkLayer_perfcntr_frames.json',
  configuration: {'folder': '.'})
install_data(
  configure_file(input: 'manifest.json.in', output: 'manifest.installed',
    configuration: {'folder': '../../..' / get_option('libdir')}),
  rename: 'VkLayer_perfcntr_frames.json', install_dir: 'share/vulkan/explicit_layer.d')
