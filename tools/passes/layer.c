// SPDX-License-Identifier: MIT
/* VK_LAYER_PERFCNTR_passes: puts one of Turnip's raw queries around each render pass and dispatch. */
#include "commands.h"
#include "tools/capture/vk_chain.h"

/* Each has a wrapper of its own name, which also serves its KHR alias. */
/* clang-format off */
#define WRAPPED(X) \
	X(DestroyDevice) X(AllocateCommandBuffers) X(FreeCommandBuffers) X(BeginCommandBuffer) \
	X(ResetCommandBuffer) X(ResetCommandPool) X(DestroyCommandPool) X(CmdExecuteCommands) \
	X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRendering) \
	X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRendering) \
	X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) \
	X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) \
	X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitForFences) \
	X(WaitSemaphores)
/* clang-format on */
#define MEMBER(name) PFN_vk##name name;

/* An instance or a device, and the next layer's entry points for it. */
struct object {
	struct chain_entry entry;
	VkInstance instance;
	PFN_vkGetInstanceProcAddr instance_proc;
	PFN_vkDestroyInstance destroy_instance;
	struct turnip_driver driver;
	PFN_vkGetDeviceProcAddr device_proc;
	struct commands *commands; /* NULL for a device that is left alone */
	void (*end_rendering2)(VkCommandBuffer buffer,
			       const void *info); /* newer than our headers */
	WRAPPED(MEMBER)
};

#define NEXT_INSTANCE(object, name) ((PFN_##name)(object)->instance_proc((object)->instance, #name))

static struct object *look_up(void *handle, bool forget)
{
	return chain_look_up(handle, forget);
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *heap,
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
	result = NEXT_INSTANCE(object, vkCreateInstance)(info, heap, instance);
	if (result) {
		free(object);
		return result;
	}
	object->instance = *instance;
	object->destroy_instance = NEXT_INSTANCE(object, vkDestroyInstance);
	object->driver = (struct turnip_driver){
		NULL,
		NEXT_INSTANCE(object, vkGetPhysicalDeviceProperties),
		NEXT_INSTANCE(object,
			      vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR),
		NEXT_INSTANCE(object, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR),
	};
	chain_remember(&object->entry, *instance);
	return result;
}

static void DestroyInstance(VkInstance instance, const VkAllocationCallbacks *heap)
{
	struct object *object = instance ? look_up(instance, true) : NULL;

	if (object)
		object->destroy_instance(instance, heap);
	free(object);
}

static struct turnip *survey(VkPhysicalDevice gpu)
{
	struct turnip *turnip = link_wants(CAPTURE_PASSES) ? calloc(1, sizeof(*turnip)) : NULL;
	struct perfcntr_device device = { 0 };

	if (!turnip)
		return NULL;
	link_start_work();
	turnip->driver = look_up(gpu, false)->driver;
	turnip->driver.gpu = gpu;
	if (!perfcntr_chip_find(link_setup->chip, &device.chip) && !turnip_survey(turnip, &device))
		return turnip;
	fprintf(stderr, "perfcntr: no raw performance queries: %s\n", perfcntr_last_error());
	turnip_free(turnip);
	return NULL;
}

static bool enables(const VkDeviceCreateInfo *info, const char *extension)
{
	for (u32 i = 0; i < info->enabledExtensionCount; i++)
		if (!strcmp(info->ppEnabledExtensionNames[i], extension))
			return true;
	return false;
}

static VkResult create_with_queries(PFN_vkCreateDevice create, VkPhysicalDevice gpu,
				    const VkDeviceCreateInfo *info,
				    const VkAllocationCallbacks *heap, VkDevice *device)
{
	VkPhysicalDeviceHostQueryResetFeatures reset = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
		.hostQueryReset = VK_TRUE,
	};
	VkPhysicalDevicePerformanceQueryFeaturesKHR pools = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
		.performanceCounterQueryPools = VK_TRUE,
	};
	const char **names = calloc(info->enabledExtensionCount + 2, sizeof(*names));
	VkDeviceCreateInfo ours = *info;
	VkResult result;

	if (!names)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (u32 i = 0; i < info->enabledExtensionCount; i++)
		names[i] = info->ppEnabledExtensionNames[i];
	names[ours.enabledExtensionCount++] = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
	if (!enables(info, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
		names[ours.enabledExtensionCount++] = VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME;
	ours.ppEnabledExtensionNames = names;
	/* The program's own structs are not ours to change. Turnip works whatever they say. */
	if (!chain_find(info->pNext, reset.sType) &&
	    !chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
		reset.pNext = (void *)ours.pNext;
		ours.pNext = &reset;
	}
	if (!chain_find(info->pNext, pools.sType)) {
		pools.pNext = (void *)ours.pNext;
		ours.pNext = &pools;
	}
	result = create(gpu, &ours, heap, device);
	free(names);
	return result;
}

static void find_next(struct object *object, VkDevice device)
{
	PFN_vkGetDeviceProcAddr proc = object->device_proc;

#define FIND(name) \
	object->name = (PFN_vk##name)(proc(device, "vk" #name) ?: proc(device, "vk" #name "KHR"));
	WRAPPED(FIND)
	object->end_rendering2 = (void *)(proc(device, "vkCmdEndRendering2KHR") ?:
						  proc(device, "vkCmdEndRendering2EXT"));
}

static VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
			     const VkAllocationCallbacks *heap, VkDevice *device)
{
	VkLayerDeviceCreateInfo *link =
		chain_find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	bool has_own = enables(info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME), ours = false;
	struct object *object = calloc(1, sizeof(*object));
	VkLayerDeviceLink *below = link->u.pLayerInfo;
	VkResult result = VK_SUCCESS;
	PFN_vkCreateDevice create;
	struct turnip *turnip;

	if (!object)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	object->instance = look_up(gpu, false)->instance;
	object->instance_proc = below->pfnNextGetInstanceProcAddr;
	object->device_proc = below->pfnNextGetDeviceProcAddr;
	create = NEXT_INSTANCE(object, vkCreateDevice);
	turnip = survey(gpu);
	if (turnip && !has_own) {
		link->u.pLayerInfo = below->pNext;
		ours = !create_with_queries(create, gpu, info, heap, device);
	}
	if (!ours) {
		link->u.pLayerInfo = below->pNext;
		result = create(gpu, info, heap, device);
	}
	if (result) {
		free(object);
	} else {
		find_next(object, *device);
		if (ours || (turnip && has_own))
			object->commands = commands_new(
				queries_new(*device, object->device_proc, ours ? turnip : NULL));
		chain_remember(&object->entry, *device);
	}
	turnip_free(turnip);
	return result;
}

static void DestroyDevice(VkDevice device, const VkAllocationCallbacks *heap)
{
	struct object *object = device ? look_up(device, true) : NULL;

	if (!object)
		return;
	commands_free(object->commands);
	object->DestroyDevice(device, heap);
	free(object);
}

static VkResult AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
				       VkCommandBuffer *buffers)
{
	struct object *object = look_up(device, false);
	VkResult result = object->AllocateCommandBuffers(device, info, buffers);

	for (u32 i = 0; !result && i < info->commandBufferCount; i++)
		commands_add(object->commands, info->commandPool, buffers[i]);
	return result;
}

static void FreeCommandBuffers(VkDevice device, VkCommandPool pool, u32 count,
			       const VkCommandBuffer *buffers)
{
	struct object *object = look_up(device, false);

	for (u32 i = 0; i < count; i++)
		commands_reset(object->commands, buffers[i], true);
	object->FreeCommandBuffers(device, pool, count, buffers);
}

static VkResult BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info)
{
	struct object *object = look_up(buffer, false);

	commands_reset(object->commands, buffer, false);
	return object->BeginCommandBuffer(buffer, info);
}

static VkResult ResetCommandBuffer(VkCommandBuffer buffer, VkCommandBufferResetFlags flags)
{
	struct object *object = look_up(buffer, false);

	commands_reset(object->commands, buffer, false);
	return object->ResetCommandBuffer(buffer, flags);
}

static VkResult ResetCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
	struct object *object = look_up(device, false);

	commands_reset_pool(object->commands, pool, false);
	return object->ResetCommandPool(device, pool, flags);
}

static void DestroyCommandPool(VkDevice device, VkCommandPool pool,
			       const VkAllocationCallbacks *heap)
{
	struct object *object = look_up(device, false);

	commands_reset_pool(object->commands, pool, true);
	object->DestroyCommandPool(device, pool, heap);
}

static void CmdExecuteCommands(VkCommandBuffer buffer, u32 count,
			       const VkCommandBuffer *secondaries)
{
	struct object *object = look_up(buffer, false);

	for (u32 i = 0; i < count; i++)
		commands_execute(object->commands, buffer, secondaries[i]);
	object->CmdExecuteCommands(buffer, count, secondaries);
}

/* A query goes around a render pass, so that it holds the binning and every tile. */
static struct object *begin_pass(VkCommandBuffer buffer, const char *kind, VkRenderingFlags flags)
{
	struct object *object = look_up(buffer, false);

	commands_begin_pass(object->commands, buffer, kind, flags);
	return object;
}

static void end_pass(VkCommandBuffer buffer)
{
	commands_end_pass(look_up(buffer, false)->commands, buffer);
}

static void CmdBeginRenderPass(VkCommandBuffer buffer, const VkRenderPassBeginInfo *info,
			       VkSubpassContents contents)
{
	begin_pass(buffer, "render pass", 0)->CmdBeginRenderPass(buffer, info, contents);
}

static void CmdBeginRenderPass2(VkCommandBuffer buffer, const VkRenderPassBeginInfo *info,
				const VkSubpassBeginInfo *subpass)
{
	begin_pass(buffer, "render pass", 0)->CmdBeginRenderPass2(buffer, info, subpass);
}

static void CmdBeginRendering(VkCommandBuffer buffer, const VkRenderingInfo *info)
{
	begin_pass(buffer, "render pass", info->flags)->CmdBeginRendering(buffer, info);
}

static void CmdEndRenderPass(VkCommandBuffer buffer)
{
	look_up(buffer, false)->CmdEndRenderPass(buffer);
	end_pass(buffer);
}

static void CmdEndRenderPass2(VkCommandBuffer buffer, const VkSubpassEndInfo *info)
{
	look_up(buffer, false)->CmdEndRenderPass2(buffer, info);
	end_pass(buffer);
}

static void CmdEndRendering(VkCommandBuffer buffer)
{
	look_up(buffer, false)->CmdEndRendering(buffer);
	end_pass(buffer);
}

static void CmdEndRendering2(VkCommandBuffer buffer, const void *info)
{
	look_up(buffer, false)->end_rendering2(buffer, info);
	end_pass(buffer);
}

static void CmdDispatch(VkCommandBuffer buffer, u32 x, u32 y, u32 z)
{
	begin_pass(buffer, "dispatch", 0)->CmdDispatch(buffer, x, y, z);
	end_pass(buffer);
}

static void CmdDispatchBase(VkCommandBuffer buffer, u32 x0, u32 y0, u32 z0, u32 x, u32 y, u32 z)
{
	begin_pass(buffer, "dispatch", 0)->CmdDispatchBase(buffer, x0, y0, z0, x, y, z);
	end_pass(buffer);
}

static void CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer sizes, VkDeviceSize offset)
{
	begin_pass(buffer, "dispatch", 0)->CmdDispatchIndirect(buffer, sizes, offset);
	end_pass(buffer);
}

static void CmdBeginDebugUtilsLabelEXT(VkCommandBuffer buffer, const VkDebugUtilsLabelEXT *label)
{
	struct object *object = look_up(buffer, false);

	commands_label(object->commands, buffer, label->pLabelName ?: "");
	if (object->CmdBeginDebugUtilsLabelEXT)
		object->CmdBeginDebugUtilsLabelEXT(buffer, label);
}

static void CmdEndDebugUtilsLabelEXT(VkCommandBuffer buffer)
{
	struct object *object = look_up(buffer, false);

	commands_label(object->commands, buffer, NULL);
	if (object->CmdEndDebugUtilsLabelEXT)
		object->CmdEndDebugUtilsLabelEXT(buffer);
}

static VkResult QueueSubmit(VkQueue queue, u32 count, const VkSubmitInfo *submits, VkFence fence)
{
	struct object *object = look_up(queue, false);
	VkResult result;

	commands_collect(object->commands);
	for (u32 i = 0; i < count; i++)
		for (u32 j = 0; j < submits[i].commandBufferCount; j++)
			commands_submit(object->commands, queue, submits[i].pCommandBuffers[j]);
	result = object->QueueSubmit(queue, count, submits, fence);
	commands_submitted(object->commands, queue);
	return result;
}

static VkResult QueueSubmit2(VkQueue queue, u32 count, const VkSubmitInfo2 *submits, VkFence fence)
{
	struct object *object = look_up(queue, false);
	VkResult result;

	commands_collect(object->commands);
	for (u32 i = 0; i < count; i++)
		for (u32 j = 0; j < submits[i].commandBufferInfoCount; j++)
			commands_submit(object->commands, queue,
					submits[i].pCommandBufferInfos[j].commandBuffer);
	result = object->QueueSubmit2(queue, count, submits, fence);
	commands_submitted(object->commands, queue);
	return result;
}

/* A program may exit after any wait, without destroying its device. */
static VkResult after_wait(void *handle, VkResult result)
{
	commands_collect(look_up(handle, false)->commands);
	return result;
}

static VkResult QueueWaitIdle(VkQueue queue)
{
	return after_wait(queue, look_up(queue, false)->QueueWaitIdle(queue));
}

static VkResult DeviceWaitIdle(VkDevice device)
{
	return after_wait(device, look_up(device, false)->DeviceWaitIdle(device));
}

static VkResult WaitForFences(VkDevice device, u32 count, const VkFence *fences, VkBool32 all,
			      uint64_t timeout)
{
	return after_wait(
		device, look_up(device, false)->WaitForFences(device, count, fences, all, timeout));
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
	return after_wait(device, look_up(device, false)->WaitSemaphores(device, info, timeout));
}

/* Wraps only what the next layer has. */
static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction next)
{
#define ENTRY(name) { "vk" #name, "vk" #name "KHR", (PFN_vkVoidFunction)(PFN_vk##name){ name } },
	const struct {
		const char *name, *alias;
		PFN_vkVoidFunction function;
	} wrappers[] = { { "vkCmdEndRendering2KHR", "vkCmdEndRendering2EXT",
			   (PFN_vkVoidFunction)CmdEndRendering2 },
			 WRAPPED(ENTRY) };

	for (size_t i = 0; next && i < ARRAY_SIZE(wrappers); i++)
		if (!strcmp(name, wrappers[i].name) || !strcmp(name, wrappers[i].alias))
			return wrappers[i].function;
	return next;
}

static PFN_vkVoidFunction device_proc(VkDevice device, const char *name)
{
	if (!strcmp(name, "vkGetDeviceProcAddr"))
		return (PFN_vkVoidFunction)device_proc;
	return wrap(name, look_up(device, false)->device_proc(device, name));
}

static PFN_vkVoidFunction instance_proc(VkInstance instance, const char *name)
{
	PFN_vkVoidFunction next;

	if (!strcmp(name, "vkGetInstanceProcAddr"))
		return (PFN_vkVoidFunction)instance_proc;
	if (!strcmp(name, "vkGetDeviceProcAddr"))
		return (PFN_vkVoidFunction)device_proc;
	if (!strcmp(name, "vkCreateInstance"))
		return (PFN_vkVoidFunction)CreateInstance;
	if (!strcmp(name, "vkDestroyInstance"))
		return (PFN_vkVoidFunction)DestroyInstance;
	if (!strcmp(name, "vkCreateDevice"))
		return (PFN_vkVoidFunction)CreateDevice;
	next = instance ? look_up(instance, false)->instance_proc(instance, name) : NULL;
	/* Labels belong to an instance's extension, so the loader asks the instance for them too. */
	return strstr(name, "DebugUtilsLabel") ? wrap(name, next) : next;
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
