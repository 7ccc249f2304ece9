# Not through pkg-config: the guest's tree has these libraries without what they depend on.
vulkan_loader = cc.find_library('vulkan', has_headers: 'vulkan/vulkan.h', required: false)
egl = cc.find_library('EGL', has_headers: 'EGL/egl.h', required: false)
gles = cc.find_library('GLESv2', has_headers: 'GLES2/gl2.h', required: false)

if vulkan_loader.found()
  vk_parts = declare_dependency(dependencies: vulkan_loader,
    link_with: static_library('vk-parts', 'vk_counters.c', 'vk_device.c', 'vk_draw.c', 'vk_shader.c'))
  executable('vk-client', 'vk_client.c', 'vk_present.c', 'vk_query.c', dependencies: vk_parts)
  executable('vk-cost', 'vk_cost.c', cost_source, dependencies: vk_parts)
  executable('vk-metrics', 'vk_metrics.c', dependencies: vk_parts)
  executable('vk-odd', 'vk_odd.c', dependencies: vk_parts)
  executable('vk-passes', 'vk_passes.c', dependencies: vk_parts)
endif
if egl.found() and gles.found()
  executable('gles-client', 'gles_client.c', 'gles_query.c', dependencies: [egl, gles])
endif
