/* SPDX-License-Identifier: MIT */
/* What every Vulkan layer does: it answers the loader, and keeps a record of each instance and device. */
#ifndef CAPTURE_LAYER_CORE_H
#define CAPTURE_LAYER_CORE_H

#include <stdbool.h>

#include <vulkan/vk_layer.h>

/* The first member of a layer's record of an instance or a device. */
struct layer_object {
	struct layer_object *next;
	void *key;
	VkInstance instance;
	PFN_vkGetInstanceProcAddr instance_proc;
	PFN_vkDestroyInstance destroy_instance;
	VkDevice device;
	PFN_vkGetDeviceProcAddr device_proc;
};

/* The next layer's entry point, given a record whose first member is named base. */
#define NEXT_INSTANCE(record, name) \
	((PFN_##name)(record)->base.instance_proc((record)->base.instance, #name))
#define NEXT_DEVICE(record, name) \
	((PFN_##name)(record)->base.device_proc((record)->base.device, #name))

/* A program's call of vkCreateDevice. */
struct device_request {
	VkPhysicalDevice gpu;
	const VkDeviceCreateInfo *info;
	const VkAllocationCallbacks *allocator;
	VkDevice *device;
	struct layer_object *object; /* the new device's record */
	VkLayerDeviceCreateInfo *link;
	VkLayerDeviceLink *below;
};

/* It stands in for the function of this name, where the next layer has that. */
struct layer_wrapper {
	const char *name;
	PFN_vkVoidFunction function;
};

/* The compiler checks that @function has the type of @name. */
/* clang-format off */
#define WRAPPER(name, function) \
	{ #name, (PFN_vkVoidFunction)_Generic(&(function), PFN_##name: (function)) }
/* clang-format on */

/**
 * struct layer - What differs between the layers. Each library defines one, named this_layer.
 * @instance_size: Of its record of an instance, which starts zeroed.
 * @device_size: The same for a device.
 * @init_instance: Look up the next layer's instance functions here: later, the loader
 *	would answer with those at the top of the chain.
 * @release_instance: Optional; called before the instance is destroyed.
 * @create_device: Calls layer_create_device(), and fills in the record.
 * @release_device: Called before the device is destroyed.
 * @instance_wrappers: Ends with an empty entry.
 * @device_wrappers: The same.
 */
struct layer {
	size_t instance_size, device_size;
	void (*init_instance)(void *record, const VkInstanceCreateInfo *info);
	void (*release_instance)(void *record);
	VkResult (*create_device)(void *record, const struct device_request *request);
	void (*release_device)(void *record);
	const struct layer_wrapper *instance_wrappers, *device_wrappers;
};

extern const struct layer this_layer;

/* The record of an instance or a device, given its handle or that of any of its children. */
void *layer_record(void *handle);

/* Passes the request on, with @info for the program's. After a failure it may be called again. */
VkResult layer_create_device(const struct device_request *request, const VkDeviceCreateInfo *info);

bool layer_enables(const VkDeviceCreateInfo *info, const char *extension);

/* The first struct of that type in a list of pNext; or NULL. */
void *layer_find_struct(const void *chain, VkStructureType type);

#endif
