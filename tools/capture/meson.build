if not get_option('capture')
  subdir_done()
endif

capture_sources = files('buffer.c', 'gl.c', 'gl_settle.c', 'ioctl.c', 'link.c', 'symbols.c')
has_vulkan = cc.has_header('vulkan/vk_layer.h', required: get_option('vulkan'))
if has_vulkan
  capture_sources += files('vk_chain.c', 'vulkan.c')
endif
if cc.has_header('CL/cl_layer.h', required: get_option('opencl'))
  capture_sources += files('opencl.c')
endif

# One file is the preloaded library and both layers, so that all share one log. It is always
# optimised, since dlsym() must end in a jump, and has no sanitizer, which would have to load first.
# A loader may unload a layer between a program's instances; the connection must outlast that.
shared_module('perfcntr-capture', capture_sources, bracket_source,
  include_directories: private_include,
  dependencies: [dependency('threads'), cc.find_library('dl', required: false)],
  override_options: ['optimization=2', 'b_sanitize=none'],
  c_args: '-foptimize-sibling-calls',
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: get_option('libdir') / 'perfcntr')

if has_vulkan
  # Paths are relative to the manifest, so an installation can be moved.
  configure_file(input: 'manifest.json.in', output: 'VkLayer_perfcntr_frames.json',
    configuration: {'folder': '.'})
  install_data(
    configure_file(input: 'manifest.json.in', output: 'manifest.installed',
      configuration: {'folder': '../../..' / get_option('libdir') / 'perfcntr'}),
    rename: 'VkLayer_perfcntr_frames.json', install_dir: 'share/vulkan/explicit_layer.d')
endif
