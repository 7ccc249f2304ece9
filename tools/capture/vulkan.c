// SPDX-License-Identifier: MIT
/* The front end for Vulkan: the layer VK_LAYER_PERFCNTR_frames marks presents, labels and submits. */
#include "layer_core.h"
#include "link.h"

/* Queued work may be waiting for something that the program signals only after presenting. */
#define DRAIN_TIMEOUT_NS 2000000000ULL

struct instance {
	struct layer_object base;
	bool implements_gl;
};

struct queue {
	VkQueue handle; /* NULL until it has had a label */
	unsigned int open_labels;
};

/* A device, and the next layer's entry points for it. */
struct device {
	struct layer_object base;
	u64 serial;
	bool implements_gl;
	PFN_vkQueuePresentKHR present;
	PFN_vkQueueSubmit submit;
	PFN_vkQueueSubmit2 submit2;
	PFN_vkQueueBeginDebugUtilsLabelEXT begin_label;
	PFN_vkQueueEndDebugUtilsLabelEXT end_label;
	PFN_vkWaitForFences wait;
	PFN_vkCreateFence create_fence;
	PFN_vkDestroyFence destroy_fence;
	VkFence late_fence; /* of a drain that timed out */
	struct queue *queues;
	u32 num_queues;
};

static void init_instance(void *record, const VkInstanceCreateInfo *info)
{
	const char *engine = info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL;
	struct instance *instance = record;

	instance->implements_gl =
		engine && (!strcmp(engine, "mesa zink") || !strcmp(engine, "ANGLE"));
}

static VkResult create_device(void *record, const struct device_request *request)
{
	VkResult result = layer_create_device(request, request->info);
	const struct instance *instance = layer_record(request->gpu);
	struct device *device = record;
	static u64 num_devices;

	if (result != VK_SUCCESS)
		return result;
	device->serial = __atomic_add_fetch(&num_devices, 1, __ATOMIC_RELAXED);
	for (u32 i = 0; i < request->info->queueCreateInfoCount; i++)
		device->num_queues += request->info->pQueueCreateInfos[i].queueCount;
	device->queues = calloc(max(device->num_queues, 1U), sizeof(*device->queues));
	if (!device->queues)
		device->num_queues = 0;
	device->implements_gl = instance->implements_gl;
	device->present = NEXT_DEVICE(device, vkQueuePresentKHR);
	device->submit = NEXT_DEVICE(device, vkQueueSubmit);
	device->submit2 =
		NEXT_DEVICE(device, vkQueueSubmit2) ?: NEXT_DEVICE(device, vkQueueSubmit2KHR);
	device->begin_label = NEXT_INSTANCE(device, vkQueueBeginDebugUtilsLabelEXT);
	device->end_label = NEXT_INSTANCE(device, vkQueueEndDebugUtilsLabelEXT);
	device->wait = NEXT_DEVICE(device, vkWaitForFences);
	device->create_fence = NEXT_DEVICE(device, vkCreateFence);
	device->destroy_fence = NEXT_DEVICE(device, vkDestroyFence);
	if (layer_enables(request->info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
		link_note_queries();
	link_start_work();
	return result;
}

static void release_device(void *record)
{
	struct device *device = record;

	for (u32 i = 0; i < device->num_queues; i++)
		link_abandon_labels((uintptr_t)device->queues[i].handle,
				    device->queues[i].open_labels);
	free(device->queues);
	if (!device->late_fence)
		return;
	device->wait(device->base.device, 1, &device->late_fence, VK_TRUE, DRAIN_TIMEOUT_NS);
	device->destroy_fence(device->base.device, device->late_fence, NULL);
}

/* The first frame begins here, so a helper program that never presents is left alone. */
static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle,
						       const VkSwapchainCreateInfoKHR *info,
						       const VkAllocationCallbacks *allocator,
						       VkSwapchainKHR *swapchain)
{
	struct device *device = layer_record(handle);

	if (device->implements_gl)
		link_note_gl_on_vulkan();
	link_start_frames();
	return NEXT_DEVICE(device, vkCreateSwapchainKHR)(handle, info, allocator, swapchain);
}

/*
 * Like vkQueueWaitIdle, which could wait for ever. After one timeout, it no longer waits at all.
 * Each call has its own fence, since a lock would hold up the thread that the queue is waiting for.
 */
static bool wait_for_queue(struct device *device, VkQueue queue)
{
	const VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	VkResult result;
	VkFence fence;

	if (READ_ONCE(device->late_fence) ||
	    device->create_fence(device->base.device, &info, NULL, &fence))
		return false;
	result = device->submit(queue, 0, NULL, fence) ?:
			 device->wait(device->base.device, 1, &fence, VK_TRUE, DRAIN_TIMEOUT_NS);
	if (result == VK_TIMEOUT) {
		SAY_ONCE("a Vulkan queue has not emptied after 2 s, so it is not drained again");
		WRITE_ONCE(device->late_fence, fence);
	} else {
		device->destroy_fence(device->base.device, fence, NULL);
	}
	return result == VK_SUCCESS;
}

/*
 * Without brackets, the queue is drained before the counters are read. With them there is no need:
 * the driver has already submitted all earlier work, or after_submit() has logged that it is late.
 */
static void mark(struct device *device, VkQueue queue, enum capture_event_type type, u32 scope,
		 const char *name)
{
	bool settled = link_has_brackets();

	if (!link_wants(scope))
		return;
	if (!settled && (scope != CAPTURE_FRAMES || link_wants_drain()))
		settled = wait_for_queue(device, queue);
	link_mark(type, scope, (uintptr_t)queue, name, settled);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info)
{
	struct device *device = layer_record(queue);
	VkResult result = device->present(queue, info);

	/* What was not presented is counted with the next frame. */
	if (result >= 0)
		mark(device, queue, CAPTURE_FRAME, CAPTURE_FRAMES, NULL);
	return result;
}

/* Only one thread at a time may use a queue, but others may be claiming a record for theirs. */
static void mark_label(struct device *device, VkQueue queue, enum capture_event_type type,
		       const char *name)
{
	for (u32 i = 0; link_wants(CAPTURE_LABELS) && i < device->num_queues; i++) {
		VkQueue known = NULL;

		__atomic_compare_exchange_n(&device->queues[i].handle, &known, queue, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
		if (!known || known == queue) {
			link_count_label(&device->queues[i].open_labels, type);
			break;
		}
	}
	mark(device, queue, type, CAPTURE_LABELS, name);
}

static VKAPI_ATTR void VKAPI_CALL begin_label(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
	struct device *device = layer_record(queue);

	if (device->begin_label)
		device->begin_label(queue, label);
	mark_label(device, queue, CAPTURE_BEGIN, label->pLabelName);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkQueue queue)
{
	struct device *device = layer_record(queue);

	mark_label(device, queue, CAPTURE_END, NULL);
	if (device->end_label)
		device->end_label(queue);
}

/*
 * How many kernel submits one call must give at least. A driver may merge batches, but not across a
 * signal and then a wait. Such a wait is also where it may stop, and hold the rest back.
 */
struct parts {
	u32 count;
	bool has_commands, has_signal; /* in the latest */
};

static void add_batch(struct parts *parts, bool waits, bool has_commands, bool signals)
{
	if (waits && parts->has_signal)
		parts->has_commands = parts->has_signal = false;
	parts->count += has_commands && !parts->has_commands;
	parts->has_commands |= has_commands;
	parts->has_signal |= signals;
}

static void before_submit(struct device *device, VkQueue queue, u32 parts)
{
	link_thread = (struct link_thread){ .track = (uintptr_t)queue, .device = device->serial };
	if (parts && !link_has_brackets())
		mark(device, queue, CAPTURE_BEGIN, CAPTURE_SUBMITS, "submit");
}

/* Turnip holds back a part that waits for a semaphore which nothing is yet going to signal. */
static VkResult after_submit(struct device *device, VkQueue queue, u32 parts, VkResult result)
{
	link_thread.track = link_thread.device = 0;
	if (parts && !link_has_brackets())
		mark(device, queue, CAPTURE_END, CAPTURE_SUBMITS, NULL);
	else if (result == VK_SUCCESS)
		for (u32 i = link_thread.submits; i < parts; i++)
			link_mark(CAPTURE_DEFERRED, 0, (uintptr_t)queue, NULL, false);
	return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count,
					     const VkSubmitInfo *submits, VkFence fence)
{
	struct device *device = layer_record(queue);
	struct parts parts = { 0 };

	for (uint32_t i = 0; i < count; i++)
		add_batch(&parts, submits[i].waitSemaphoreCount, submits[i].commandBufferCount,
			  submits[i].signalSemaphoreCount);
	before_submit(device, queue, parts.count);
	return after_submit(device, queue, parts.count,
			    device->submit(queue, count, submits, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count,
					      const VkSubmitInfo2 *submits, VkFence fence)
{
	struct device *device = layer_record(queue);
	struct parts parts = { 0 };

	for (uint32_t i = 0; i < count; i++)
		add_batch(&parts, submits[i].waitSemaphoreInfoCount,
			  submits[i].commandBufferInfoCount, submits[i].signalSemaphoreInfoCount);
	before_submit(device, queue, parts.count);
	return after_submit(device, queue, parts.count,
			    device->submit2(queue, count, submits, fence));
}

/* Labels belong to an instance's extension, so the loader asks the instance for them too. */
static const struct layer_wrapper instance_wrappers[] = {
	WRAPPER(vkQueueBeginDebugUtilsLabelEXT, begin_label),
	WRAPPER(vkQueueEndDebugUtilsLabelEXT, end_label),
	{ 0 },
};

static const struct layer_wrapper device_wrappers[] = {
	WRAPPER(vkQueueBeginDebugUtilsLabelEXT, begin_label),
	WRAPPER(vkQueueEndDebugUtilsLabelEXT, end_label),
	WRAPPER(vkCreateSwapchainKHR, create_swapchain),
	WRAPPER(vkQueuePresentKHR, present),
	WRAPPER(vkQueueSubmit, submit),
	WRAPPER(vkQueueSubmit2, submit2),
	WRAPPER(vkQueueSubmit2KHR, submit2),
	{ 0 },
};

const struct layer this_layer = {
	.instance_size = sizeof(struct instance),
	.device_size = sizeof(struct device),
	.init_instance = init_instance,
	.create_device = create_device,
	.release_device = release_device,
	.instance_wrappers = instance_wrappers,
	.device_wrappers = device_wrappers,
};
