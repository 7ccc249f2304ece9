// SPDX-License-Identifier: MIT
/* The front end for Vulkan: the layer VK_LAYER_PERFCNTR_frames marks presents, labels and submits. */
#include <pthread.h>

#include "link.h"
#include "vk_chain.h"

/* Queued work may be waiting for something that the program signals only after presenting. */
#define DRAIN_TIMEOUT_NS 2000000000ULL

/* An instance or a device, and the next layer's entry points for it. */
struct object {
	struct chain_entry entry;
	VkInstance instance;
	PFN_vkGetInstanceProcAddr instance_proc;
	PFN_vkDestroyInstance destroy_instance;
	VkDevice device;
	PFN_vkGetDeviceProcAddr device_proc;
	PFN_vkQueuePresentKHR present;
	PFN_vkQueueSubmit submit;
	PFN_vkQueueSubmit2 submit2;
	PFN_vkQueueBeginDebugUtilsLabelEXT begin_label;
	PFN_vkQueueEndDebugUtilsLabelEXT end_label;
	PFN_vkWaitForFences wait;
	PFN_vkResetFences reset;
	VkFence fence;
	bool fence_pending;
};

#define NEXT_INSTANCE(object, name) ((PFN_##name)(object)->instance_proc((object)->instance, #name))
#define NEXT_DEVICE(object, name) ((PFN_##name)(object)->device_proc((object)->device, #name))

static pthread_mutex_t fence_lock = PTHREAD_MUTEX_INITIALIZER;

static struct object *look_up(void *handle, bool forget)
{
	return chain_look_up(handle, forget);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
						      const VkAllocationCallbacks *allocator,
						      VkInstance *instance)
{
	VkLayerInstanceCreateInfo *link =
		chain_find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	struct object *object = calloc(1, sizeof(*object));
	VkResult result;

	if (!object)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	object->instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	result = NEXT_INSTANCE(object, vkCreateInstance)(info, allocator, instance);
	if (result != VK_SUCCESS) {
		free(object);
		return result;
	}
	object->instance = *instance;
	object->destroy_instance = NEXT_INSTANCE(object, vkDestroyInstance);
	chain_remember(&object->entry, *instance);
	return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance,
						   const VkAllocationCallbacks *allocator)
{
	struct object *object = instance ? look_up(instance, true) : NULL;

	if (object)
		object->destroy_instance(instance, allocator);
	free(object);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu,
						    const VkDeviceCreateInfo *info,
						    const VkAllocationCallbacks *allocator,
						    VkDevice *device)
{
	VkLayerDeviceCreateInfo *link =
		chain_find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	struct object *object = calloc(1, sizeof(*object));
	VkResult result;

	if (!object)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	object->instance = look_up(gpu, false)->instance;
	object->instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	object->device_proc = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	result = NEXT_INSTANCE(object, vkCreateDevice)(gpu, info, allocator, device);
	if (result != VK_SUCCESS) {
		free(object);
		return result;
	}
	object->device = *device;
	object->present = NEXT_DEVICE(object, vkQueuePresentKHR);
	object->submit = NEXT_DEVICE(object, vkQueueSubmit);
	object->submit2 =
		NEXT_DEVICE(object, vkQueueSubmit2) ?: NEXT_DEVICE(object, vkQueueSubmit2KHR);
	object->begin_label = NEXT_INSTANCE(object, vkQueueBeginDebugUtilsLabelEXT);
	object->end_label = NEXT_INSTANCE(object, vkQueueEndDebugUtilsLabelEXT);
	object->wait = NEXT_DEVICE(object, vkWaitForFences);
	object->reset = NEXT_DEVICE(object, vkResetFences);
	chain_remember(&object->entry, *device);
	for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
		if (!strcmp(info->ppEnabledExtensionNames[i], "VK_KHR_performance_query"))
			link_note_queries();
	link_start_work();
	return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device,
						 const VkAllocationCallbacks *allocator)
{
	struct object *object = device ? look_up(device, true) : NULL;

	if (!object)
		return;
	if (object->fence_pending)
		object->wait(device, 1, &object->fence, VK_TRUE, DRAIN_TIMEOUT_NS);
	NEXT_DEVICE(object, vkDestroyFence)(device, object->fence, NULL);
	NEXT_DEVICE(object, vkDestroyDevice)(device, allocator);
	free(object);
}

/* The first frame begins here, so a helper program that never presents is left alone. */
static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice device,
						       const VkSwapchainCreateInfoKHR *info,
						       const VkAllocationCallbacks *allocator,
						       VkSwapchainKHR *swapchain)
{
	link_start_frames();
	return NEXT_DEVICE(look_up(device, false), vkCreateSwapchainKHR)(device, info, allocator,
									 swapchain);
}

/* Like vkQueueWaitIdle, which could wait for ever. After one timeout, it no longer waits at all. */
static bool wait_for_queue(struct object *object, VkQueue queue)
{
	const VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	if (!object->fence &&
	    NEXT_DEVICE(object, vkCreateFence)(object->device, &info, NULL, &object->fence))
		return false;
	if (object->fence_pending || object->submit(queue, 0, NULL, object->fence) != VK_SUCCESS)
		return false;
	object->fence_pending =
		object->wait(object->device, 1, &object->fence, VK_TRUE, DRAIN_TIMEOUT_NS) ||
		object->reset(object->device, 1, &object->fence);
	return !object->fence_pending;
}

/* Brackets need no wait: the driver has submitted all that it was given, or we have said so. */
static void mark(struct object *object, VkQueue queue, enum capture_event_type type, u32 scope,
		 const char *name)
{
	bool settled = link_has_brackets();

	if (!link_wants(scope))
		return;
	if (!settled && (scope != CAPTURE_FRAMES || link_wants_drain())) {
		pthread_mutex_lock(&fence_lock);
		settled = wait_for_queue(object, queue);
		pthread_mutex_unlock(&fence_lock);
	}
	link_mark(type, scope, (uintptr_t)queue, name, settled);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info)
{
	struct object *object = look_up(queue, false);
	VkResult result = object->present(queue, info);

	/* What was not presented is counted with the next frame. */
	if (result >= 0)
		mark(object, queue, CAPTURE_FRAME, CAPTURE_FRAMES, NULL);
	return result;
}

static VKAPI_ATTR void VKAPI_CALL begin_label(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
	struct object *object = look_up(queue, false);

	if (object->begin_label)
		object->begin_label(queue, label);
	mark(object, queue, CAPTURE_BEGIN, CAPTURE_LABELS, label->pLabelName);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkQueue queue)
{
	struct object *object = look_up(queue, false);

	mark(object, queue, CAPTURE_END, CAPTURE_LABELS, NULL);
	if (object->end_label)
		object->end_label(queue);
}

static void before_submit(struct object *object, VkQueue queue, bool has_commands)
{
	link_thread = (struct link_thread){ .track = (uintptr_t)queue };
	if (has_commands && !link_has_brackets())
		mark(object, queue, CAPTURE_BEGIN, CAPTURE_SUBMITS, "submit");
}

/* Once a wait has come before its signal, Turnip submits later, from a thread of its own. */
static VkResult after_submit(struct object *object, VkQueue queue, bool has_commands,
			     VkResult result)
{
	link_thread.track = 0;
	if (has_commands && !link_has_brackets())
		mark(object, queue, CAPTURE_END, CAPTURE_SUBMITS, NULL);
	else if (has_commands && result == VK_SUCCESS && !link_thread.submits)
		link_mark(CAPTURE_DEFERRED, 0, (uintptr_t)queue, NULL, false);
	return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count,
					     const VkSubmitInfo *submits, VkFence fence)
{
	struct object *object = look_up(queue, false);
	bool has_commands = false;

	for (uint32_t i = 0; i < count; i++)
		has_commands |= submits[i].commandBufferCount;
	before_submit(object, queue, has_commands);
	return after_submit(object, queue, has_commands,
			    object->submit(queue, count, submits, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count,
					      const VkSubmitInfo2 *submits, VkFence fence)
{
	struct object *object = look_up(queue, false);
	bool has_commands = false;

	for (uint32_t i = 0; i < count; i++)
		has_commands |= submits[i].commandBufferInfoCount;
	before_submit(object, queue, has_commands);
	return after_submit(object, queue, has_commands,
			    object->submit2(queue, count, submits, fence));
}

/* These belong to an instance's extension, so the loader asks the instance for them too. */
static PFN_vkVoidFunction wrap_labels(const char *name, PFN_vkVoidFunction next)
{
	if (next && !strcmp(name, "vkQueueBeginDebugUtilsLabelEXT"))
		return (PFN_vkVoidFunction)begin_label;
	if (next && !strcmp(name, "vkQueueEndDebugUtilsLabelEXT"))
		return (PFN_vkVoidFunction)end_label;
	return next;
}

/* Wraps only what the next layer has, since most of these are extensions. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_proc(VkDevice device, const char *name)
{
	static const struct {
		const char *name;
		PFN_vkVoidFunction function;
	} wrappers[] = {
		{ "vkGetDeviceProcAddr", (PFN_vkVoidFunction)device_proc },
		{ "vkDestroyDevice", (PFN_vkVoidFunction)destroy_device },
		{ "vkCreateSwapchainKHR", (PFN_vkVoidFunction)create_swapchain },
		{ "vkQueuePresentKHR", (PFN_vkVoidFunction)present },
		{ "vkQueueSubmit", (PFN_vkVoidFunction)submit },
		{ "vkQueueSubmit2", (PFN_vkVoidFunction)submit2 },
		{ "vkQueueSubmit2KHR", (PFN_vkVoidFunction)submit2 },
	};
	PFN_vkVoidFunction next = look_up(device, false)->device_proc(device, name);

	for (size_t i = 0; next && i < ARRAY_SIZE(wrappers); i++)
		if (!strcmp(name, wrappers[i].name))
			return wrappers[i].function;
	return wrap_labels(name, next);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_proc(VkInstance instance, const char *name)
{
	if (!strcmp(name, "vkGetInstanceProcAddr"))
		return (PFN_vkVoidFunction)instance_proc;
	if (!strcmp(name, "vkGetDeviceProcAddr"))
		return (PFN_vkVoidFunction)device_proc;
	if (!strcmp(name, "vkCreateInstance"))
		return (PFN_vkVoidFunction)create_instance;
	if (!strcmp(name, "vkDestroyInstance"))
		return (PFN_vkVoidFunction)destroy_instance;
	if (!strcmp(name, "vkCreateDevice"))
		return (PFN_vkVoidFunction)create_device;
	if (!instance)
		return NULL;
	return wrap_labels(name, look_up(instance, false)->instance_proc(instance, name));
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
