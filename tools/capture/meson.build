if not get_option('capture')
  subdir_done()
endif

interposer_sources = files('binding.c', 'buffer.c', 'dlsym.c', 'gl_context.c', 'gl_settle.c',
  'hooks.c', 'ioctl.c', 'symbols.c')
capture_sources = interposer_sources + files('gl.c', 'link.c')
layer_core = files('layer_core.c')
has_vulkan = cc.has_header('vulkan/vk_layer.h', required: get_option('vulkan'))
if has_vulkan
  capture_sources += layer_core + files('vulkan.c')
endif
if cc.has_header('CL/cl_layer.h', required: get_option('opencl'))
  capture_sources += files('opencl.c')
endif

# One file is the preloaded library and both layers, so that all share one log. It is always
# optimised, since dlsym() must end in a jump, and has no sanitizer, which would have to load first.
# A loader may unload a layer between a program's instances; the connection must outlast that.
shared_module('perfcntr-capture', capture_sources, bracket_source,
  include_directories: private_include,
  implicit_include_directories: false, # our link.h would hide the C library's
  dependencies: [dependency('threads'), cc.find_library('dl', required: false)],
  override_options: ['optimization=2', 'b_sanitize=none'],
  c_args: '-foptimize-sibling-calls',
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: get_option('libdir') / 'perfcntr')

# Each layer has a manifest beside it in the build folder, and one that is installed.
manifest_template = files('manifest.json.in')
layers = [{'layer': 'frames', 'library': 'capture',
  'description': 'Marks frames, labels and submits for perfcntr-cli run'}]
if has_vulkan
  configure_file(input: manifest_template, output: 'VkLayer_perfcntr_frames.json',
    configuration: layers[-1] + {'folder': '.'})
endif
