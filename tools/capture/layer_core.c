// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "layer_core.h"
#include "link.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct layer_object *objects;

/* A handle starts with the loader's table, which an instance or device shares with its children. */
static void *key_of(void *handle)
{
	return *(void **)handle;
}

static void remember(struct layer_object *object, void *handle)
{
	pthread_mutex_lock(&lock);
	object->key = key_of(handle);
	object->next = objects;
	objects = object;
	pthread_mutex_unlock(&lock);
}

static struct layer_object *look_up(void *handle, bool forget)
{
	struct layer_object **link = &objects, *found;

	pthread_mutex_lock(&lock);
	while ((*link)->key != key_of(handle))
		link = &(*link)->next;
	found = *link;
	if (forget)
		*link = found->next;
	pthread_mutex_unlock(&lock);
	return found;
}

void *layer_record(void *handle)
{
	return look_up(handle, false);
}

void *layer_find_struct(const void *chain, VkStructureType type)
{
	VkBaseOutStructure *item = (void *)chain;

	while (item && item->sType != type)
		item = item->pNext;
	return item;
}

/* The loader's entry for the next layer. Those for instances and devices begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
	const VkLayerDeviceCreateInfo *info = chain;

	while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
		info = info->pNext;
	return (void *)info;
}

bool layer_enables(const VkDeviceCreateInfo *info, const char *extension)
{
	for (u32 i = 0; i < info->enabledExtensionCount; i++)
		if (!strcmp(info->ppEnabledExtensionNames[i], extension))
			return true;
	return false;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
						      const VkAllocationCallbacks *allocator,
						      VkInstance *instance)
{
	VkLayerInstanceCreateInfo *link =
		find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	struct layer_object *object = calloc(1, this_layer.instance_size);
	VkResult result;

	if (!object)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	result = ((PFN_vkCreateInstance)next(NULL, "vkCreateInstance"))(info, allocator, instance);
	if (result != VK_SUCCESS) {
		free(object);
		return result;
	}
	object->instance = *instance;
	object->instance_proc = next;
	object->destroy_instance = (PFN_vkDestroyInstance)next(*instance, "vkDestroyInstance");
	this_layer.init_instance(object, info);
	remember(object, *instance);
	return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance,
						   const VkAllocationCallbacks *allocator)
{
	struct layer_object *object = instance ? look_up(instance, true) : NULL;

	if (!object)
		return;
	if (this_layer.release_instance)
		this_layer.release_instance(object);
	object->destroy_instance(instance, allocator);
	free(object);
}

VkResult layer_create_device(const struct device_request *request, const VkDeviceCreateInfo *info)
{
	struct layer_object *object = request->object;
	PFN_vkCreateDevice create =
		(PFN_vkCreateDevice)object->instance_proc(object->instance, "vkCreateDevice");
	VkResult result;

	request->link->u.pLayerInfo = request->below->pNext;
	result = create(request->gpu, info, request->allocator, request->device);
	if (result == VK_SUCCESS)
		object->device = *request->device;
	return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu,
						    const VkDeviceCreateInfo *info,
						    const VkAllocationCallbacks *allocator,
						    VkDevice *device)
{
	VkLayerDeviceCreateInfo *link =
		find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	struct layer_object *object = calloc(1, this_layer.device_size);
	const struct device_request request = { gpu,	info, allocator,	 device,
						object, link, link->u.pLayerInfo };
	VkResult result;

	if (!object)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	object->instance = look_up(gpu, false)->instance;
	object->instance_proc = request.below->pfnNextGetInstanceProcAddr;
	object->device_proc = request.below->pfnNextGetDeviceProcAddr;
	result = this_layer.create_device(object, &request);
	if (result == VK_SUCCESS)
		remember(object, *device);
	else
		free(object);
	return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device,
						 const VkAllocationCallbacks *allocator)
{
	struct layer_object *object = device ? look_up(device, true) : NULL;

	if (!object)
		return;
	this_layer.release_device(object);
	((PFN_vkDestroyDevice)object->device_proc(device, "vkDestroyDevice"))(device, allocator);
	free(object);
}

static PFN_vkVoidFunction find_wrapper(const struct layer_wrapper *wrapper, const char *name)
{
	while (wrapper->name && strcmp(wrapper->name, name) != 0)
		wrapper++;
	return wrapper->function;
}

static PFN_vkVoidFunction wrap(const struct layer_wrapper *wrappers, const char *name,
			       PFN_vkVoidFunction next)
{
	return next ? find_wrapper(wrappers, name) ?: next : NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_proc(VkDevice device, const char *name)
{
	static const struct layer_wrapper own[] = {
		WRAPPER(vkGetDeviceProcAddr, device_proc),
		WRAPPER(vkDestroyDevice, destroy_device),
		{ 0 },
	};
	PFN_vkVoidFunction found = find_wrapper(own, name);

	if (found)
		return found;
	return wrap(this_layer.device_wrappers, name,
		    look_up(device, false)->device_proc(device, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_proc(VkInstance instance, const char *name)
{
	static const struct layer_wrapper own[] = {
		WRAPPER(vkGetInstanceProcAddr, instance_proc),
		WRAPPER(vkGetDeviceProcAddr, device_proc),
		WRAPPER(vkCreateInstance, create_instance),
		WRAPPER(vkDestroyInstance, destroy_instance),
		WRAPPER(vkCreateDevice, create_device),
		{ 0 },
	};
	PFN_vkVoidFunction found = find_wrapper(own, name);

	if (found || !instance)
		return found;
	return wrap(this_layer.instance_wrappers, name,
		    look_up(instance, false)->instance_proc(instance, name));
}

EXPORTED VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	if (pVersionStruct->loaderLayerInterfaceVersion < 2)
		return VK_ERROR_INITIALIZATION_FAILED;
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = instance_proc;
	pVersionStruct->pfnGetDeviceProcAddr = device_proc;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
	return VK_SUCCESS;
}
