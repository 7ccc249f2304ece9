if cc.has_header('vulkan/vk_layer.h')
  shared_module('turnip-stand-in', 'turnip_stand_in.c')
  configure_file(input: 'turnip_stand_in.json', output: 'turnip_stand_in.json', copy: true)
endif
