if cc.has_header('vulkan/vk_layer.h')
  shared_module('turnip-stand-in', 'turnip_stand_in.c')
  import('fs').copyfile('turnip_stand_in.json')
endif
