// SPDX-License-Identifier: MIT
/* VK_LAYER_PERFCNTR_passes: puts one of Turnip's raw queries around each render pass and dispatch. */
#include "commands.h"
#include "tools/capture/layer_core.h"

/* Each has a wrapper of its own name, which also serves its KHR alias. */
/* clang-format off */
#define WRAPPED(X) \
	X(AllocateCommandBuffers) X(FreeCommandBuffers) X(BeginCommandBuffer) \
	X(ResetCommandBuffer) X(ResetCommandPool) X(DestroyCommandPool) X(CmdExecuteCommands) \
	X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRendering) \
	X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRendering) \
	X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) \
	X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) \
	X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitForFences) \
	X(WaitSemaphores) X(GetFenceStatus) X(GetSemaphoreCounterValue)
/* clang-format on */
#define MEMBER(name) PFN_vk##name name;

struct instance {
	struct layer_object base;
	struct turnip_driver driver;
};

/* A device, and the next layer's entry points for it. */
struct object {
	struct layer_object base;
	struct commands *commands; /* NULL for a device that is left alone */
	/* Newer than our headers. */
	void (*end_rendering2)(VkCommandBuffer buffer, const void *info);
	WRAPPED(MEMBER)
};

static struct object *record_of(void *handle)
{
	return layer_record(handle);
}

static void init_instance(void *record, const VkInstanceCreateInfo *info)
{
	struct instance *instance = record;

	instance->driver = turnip_driver_below(&instance->base);
}

static struct turnip *survey(VkPhysicalDevice gpu)
{
	struct turnip *turnip = link_wants(CAPTURE_PASSES) ? calloc(1, sizeof(*turnip)) : NULL;
	const struct instance *instance = layer_record(gpu);
	struct perfcntr_device device = { 0 };

	if (!turnip)
		return NULL;
	link_start_work();
	turnip->driver = instance->driver;
	turnip->driver.gpu = gpu;
	if (!perfcntr_chip_find(link_setup->chip, &device.chip) && !turnip_survey(turnip, &device))
		return turnip;
	fprintf(stderr, "perfcntr: no raw performance queries: %s\n", perfcntr_last_error());
	turnip_free(turnip);
	return NULL;
}

static VkResult create_with_queries(const struct device_request *request)
{
	const VkDeviceCreateInfo *info = request->info;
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
	if (!layer_enables(info, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
		names[ours.enabledExtensionCount++] = VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME;
	ours.ppEnabledExtensionNames = names;
	/* The program's own structs are not ours to change. Turnip works whatever they say. */
	if (!layer_find_struct(info->pNext, reset.sType) &&
	    !layer_find_struct(info->pNext,
			       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
		reset.pNext = (void *)ours.pNext;
		ours.pNext = &reset;
	}
	if (!layer_find_struct(info->pNext, pools.sType)) {
		pools.pNext = (void *)ours.pNext;
		ours.pNext = &pools;
	}
	result = layer_create_device(request, &ours);
	free(names);
	return result;
}

static void find_next(struct object *object)
{
	PFN_vkGetDeviceProcAddr proc = object->base.device_proc;
	VkDevice device = object->base.device;

#define FIND(name) \
	object->name = (PFN_vk##name)(proc(device, "vk" #name) ?: proc(device, "vk" #name "KHR"));
	WRAPPED(FIND)
	object->end_rendering2 = (void *)(proc(device, "vkCmdEndRendering2KHR") ?:
						  proc(device, "vkCmdEndRendering2EXT"));
}

static VkResult create_device(void *record, const struct device_request *request)
{
	bool has_own = layer_enables(request->info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
	struct turnip *turnip = survey(request->gpu);
	bool ours = turnip && !has_own && !create_with_queries(request);
	VkResult result = ours ? VK_SUCCESS : layer_create_device(request, request->info);
	struct object *object = record;

	if (!result)
		find_next(object);
	if (!result && (ours || (turnip && has_own)))
		object->commands = commands_new(queries_new(
			object->base.device, object->base.device_proc, ours ? turnip : NULL));
	turnip_free(turnip);
	return result;
}

static void release_device(void *record)
{
	struct object *object = record;

	commands_free(object->commands);
}

static VkResult AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
				       VkCommandBuffer *buffers)
{
	struct object *object = record_of(device);
	VkResult result = object->AllocateCommandBuffers(device, info, buffers);

	for (u32 i = 0; !result && i < info->commandBufferCount; i++)
		commands_add(object->commands, info->commandPool, buffers[i]);
	return result;
}

static void FreeCommandBuffers(VkDevice device, VkCommandPool pool, u32 count,
			       const VkCommandBuffer *buffers)
{
	struct object *object = record_of(device);

	for (u32 i = 0; i < count; i++)
		commands_reset(object->commands, buffers[i], true);
	object->FreeCommandBuffers(device, pool, count, buffers);
}

static VkResult BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info)
{
	struct object *object = record_of(buffer);

	commands_reset(object->commands, buffer, false);
	return object->BeginCommandBuffer(buffer, info);
}

static VkResult ResetCommandBuffer(VkCommandBuffer buffer, VkCommandBufferResetFlags flags)
{
	struct object *object = record_of(buffer);

	commands_reset(object->commands, buffer, false);
	return object->ResetCommandBuffer(buffer, flags);
}

static VkResult ResetCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
	struct object *object = record_of(device);

	commands_reset_pool(object->commands, pool, false);
	return object->ResetCommandPool(device, pool, flags);
}

static void DestroyCommandPool(VkDevice device, VkCommandPool pool,
			       const VkAllocationCallbacks *heap)
{
	struct object *object = record_of(device);

	commands_reset_pool(object->commands, pool, true);
	object->DestroyCommandPool(device, pool, heap);
}

static void CmdExecuteCommands(VkCommandBuffer buffer, u32 count,
			       const VkCommandBuffer *secondaries)
{
	struct object *object = record_of(buffer);

	for (u32 i = 0; i < count; i++)
		commands_execute(object->commands, buffer, secondaries[i]);
	object->CmdExecuteCommands(buffer, count, secondaries);
}

/* A query goes around a render pass, so that it holds the binning and every tile. */
static struct object *begin_pass(VkCommandBuffer buffer, const char *kind, VkRenderingFlags flags)
{
	struct object *object = record_of(buffer);

	commands_begin_pass(object->commands, buffer, kind, flags);
	return object;
}

static void end_pass(VkCommandBuffer buffer)
{
	commands_end_pass(record_of(buffer)->commands, buffer);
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
	record_of(buffer)->CmdEndRenderPass(buffer);
	end_pass(buffer);
}

static void CmdEndRenderPass2(VkCommandBuffer buffer, const VkSubpassEndInfo *info)
{
	record_of(buffer)->CmdEndRenderPass2(buffer, info);
	end_pass(buffer);
}

static void CmdEndRendering(VkCommandBuffer buffer)
{
	record_of(buffer)->CmdEndRendering(buffer);
	end_pass(buffer);
}

static void CmdEndRendering2(VkCommandBuffer buffer, const void *info)
{
	record_of(buffer)->end_rendering2(buffer, info);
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
	struct object *object = record_of(buffer);

	commands_label(object->commands, buffer, label->pLabelName ?: "");
	if (object->CmdBeginDebugUtilsLabelEXT)
		object->CmdBeginDebugUtilsLabelEXT(buffer, label);
}

static void CmdEndDebugUtilsLabelEXT(VkCommandBuffer buffer)
{
	struct object *object = record_of(buffer);

	commands_label(object->commands, buffer, NULL);
	if (object->CmdEndDebugUtilsLabelEXT)
		object->CmdEndDebugUtilsLabelEXT(buffer);
}

static VkResult QueueSubmit(VkQueue queue, u32 count, const VkSubmitInfo *submits, VkFence fence)
{
	struct object *object = record_of(queue);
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
	struct object *object = record_of(queue);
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

/* A program may exit after any wait or poll, without destroying its device. */
static VkResult after_wait(void *handle, VkResult result)
{
	commands_collect(record_of(handle)->commands);
	return result;
}

static VkResult QueueWaitIdle(VkQueue queue)
{
	return after_wait(queue, record_of(queue)->QueueWaitIdle(queue));
}

static VkResult DeviceWaitIdle(VkDevice device)
{
	return after_wait(device, record_of(device)->DeviceWaitIdle(device));
}

static VkResult WaitForFences(VkDevice device, u32 count, const VkFence *fences, VkBool32 all,
			      uint64_t timeout)
{
	return after_wait(device,
			  record_of(device)->WaitForFences(device, count, fences, all, timeout));
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
	return after_wait(device, record_of(device)->WaitSemaphores(device, info, timeout));
}

static VkResult GetFenceStatus(VkDevice device, VkFence fence)
{
	VkResult result = record_of(device)->GetFenceStatus(device, fence);

	return result == VK_SUCCESS ? after_wait(device, result) : result;
}

static VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
	return after_wait(device,
			  record_of(device)->GetSemaphoreCounterValue(device, semaphore, value));
}

/* Labels belong to an instance's extension, so the loader asks the instance for them too. */
static const struct layer_wrapper instance_wrappers[] = {
	WRAPPER(vkCmdBeginDebugUtilsLabelEXT, CmdBeginDebugUtilsLabelEXT),
	WRAPPER(vkCmdEndDebugUtilsLabelEXT, CmdEndDebugUtilsLabelEXT),
	{ 0 },
};

#define WITH_ALIAS(name) WRAPPER(vk##name, name), { "vk" #name "KHR", (PFN_vkVoidFunction)(name) },

static const struct layer_wrapper device_wrappers[] = {
	{ "vkCmdEndRendering2KHR", (PFN_vkVoidFunction)CmdEndRendering2 },
	{ "vkCmdEndRendering2EXT", (PFN_vkVoidFunction)CmdEndRendering2 },
	WRAPPED(WITH_ALIAS){ 0 },
};

const struct layer this_layer = {
	.instance_size = sizeof(struct instance),
	.device_size = sizeof(struct object),
	.init_instance = init_instance,
	.create_device = create_device,
	.release_device = release_device,
	.instance_wrappers = instance_wrappers,
	.device_wrappers = device_wrappers,
};
