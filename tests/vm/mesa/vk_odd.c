// SPDX-License-Identifier: MIT
/* Vulkan programs that are correct but unusual. Each workgroup takes one tick of the model. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "vk_client.h"

#define LEAKED_LABELS 70

static VkDebugUtilsLabelEXT label(const char *name)
{
	return (VkDebugUtilsLabelEXT){ VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
				       .pLabelName = name };
}

static void begin_label(const struct gpu *gpu, const char *name)
{
	const VkDebugUtilsLabelEXT info = label(name);

	LOOK_UP(gpu, vkQueueBeginDebugUtilsLabelEXT)(gpu->queue, &info);
}

static void end_label(const struct gpu *gpu)
{
	LOOK_UP(gpu, vkQueueEndDebugUtilsLabelEXT)(gpu->queue);
}

/* In a new buffer, which becomes gpu->commands. With no workgroups it stays empty. */
static VkCommandBuffer record(struct gpu *gpu, uint32_t workgroups)
{
	const VkCommandBufferAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = gpu->pool,
		.commandBufferCount = 1,
	};

	CHECK(vkAllocateCommandBuffers(gpu->device, &info, &gpu->commands));
	gpu_begin(gpu);
	if (workgroups)
		gpu_dispatch(gpu, workgroups);
	CHECK(vkEndCommandBuffer(gpu->commands));
	return gpu->commands;
}

static VkSemaphore make_semaphore(const struct gpu *gpu, VkSemaphoreType type)
{
	const VkSemaphoreTypeCreateInfo kind = { VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
						 .semaphoreType = type };
	const VkSemaphoreCreateInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
					     .pNext = &kind };
	VkSemaphore semaphore;

	CHECK(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
	return semaphore;
}

/*
 * In "waits", one call submits @first workgroups, and then 2 that wait for the host. That signals
 * in "signals". Then "after" has 3, and "empty" has an empty buffer.
 */
static void wait_before_signal(struct gpu *gpu, uint32_t first)
{
	const VkCommandBuffer buffers[] = { record(gpu, first), record(gpu, 2) };
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	VkSemaphore done = make_semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY);
	const VkSemaphoreSignalInfo host = {
		.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
		.semaphore = make_semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE),
		.value = 1,
	};
	const VkTimelineSemaphoreSubmitInfo values = {
		.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
		.waitSemaphoreValueCount = 1,
		.pWaitSemaphoreValues = &host.value,
	};
	const VkSubmitInfo batches[] = {
		{ VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = !!first,
		  .pCommandBuffers = &buffers[0], .signalSemaphoreCount = 1,
		  .pSignalSemaphores = &done },
		{ VK_STRUCTURE_TYPE_SUBMIT_INFO, .pNext = &values, .waitSemaphoreCount = 1,
		  .pWaitSemaphores = &host.semaphore, .pWaitDstStageMask = &stage,
		  .commandBufferCount = 1, .pCommandBuffers = &buffers[1] },
	};

	begin_label(gpu, "waits");
	CHECK(vkQueueSubmit(gpu->queue, 2, batches, VK_NULL_HANDLE));
	end_label(gpu);
	begin_label(gpu, "signals");
	CHECK(vkSignalSemaphore(gpu->device, &host));
	CHECK(vkQueueWaitIdle(gpu->queue));
	end_label(gpu);
	for (int empty = 0; empty < 2; empty++) {
		begin_label(gpu, empty ? "empty" : "after");
		record(gpu, empty ? 0 : 3);
		gpu_submit(gpu, NULL);
		end_label(gpu);
	}
}

/* Each "work" of 3 workgroups lies in one more label that never ends. A poll sees them finish. */
static void leak_labels(const struct gpu *gpu)
{
	const VkFenceCreateInfo unsignalled = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	const VkDebugUtilsLabelEXT leak = label("leak"), work = label("work");
	const VkSubmitInfo batch = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
				     .pCommandBuffers = &gpu->commands };
	VkFence fence;

	gpu_begin(gpu);
	for (int i = 0; i < LEAKED_LABELS; i++) {
		LOOK_UP(gpu, vkCmdBeginDebugUtilsLabelEXT)(gpu->commands, &leak);
		LOOK_UP(gpu, vkCmdBeginDebugUtilsLabelEXT)(gpu->commands, &work);
		gpu_dispatch(gpu, 3);
		LOOK_UP(gpu, vkCmdEndDebugUtilsLabelEXT)(gpu->commands);
	}
	CHECK(vkEndCommandBuffer(gpu->commands));
	CHECK(vkCreateFence(gpu->device, &unsignalled, NULL, &fence));
	CHECK(vkQueueSubmit(gpu->queue, 1, &batch, fence));
	while (vkGetFenceStatus(gpu->device, fence) == VK_NOT_READY)
		usleep(1000);
}

/* Under expose with three metrics in two passes: a poll while the second is held, then a wait. */
static void hold_second_pass(const struct gpu *gpu)
{
	const struct counter_pool pool = make_counter_pool(gpu, (uint32_t[]){ 0, 1, 2 }, 3, 1);
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	const VkSemaphoreSignalInfo host = {
		.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
		.semaphore = make_semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE),
		.value = 1,
	};
	const VkPerformanceQuerySubmitInfoKHR second = {
		.sType = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
		.counterPassIndex = 1,
	};
	const VkTimelineSemaphoreSubmitInfo values = {
		.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
		.pNext = &second,
		.waitSemaphoreValueCount = 1,
		.pWaitSemaphoreValues = &host.value,
	};
	const VkSubmitInfo batch = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.pNext = &values,
		.waitSemaphoreCount = 1,
		.pWaitSemaphores = &host.semaphore,
		.pWaitDstStageMask = &stage,
		.commandBufferCount = 1,
		.pCommandBuffers = &gpu->commands,
	};
	VkPerformanceCounterResultKHR got[3];

	lock_profiling(gpu);
	gpu_begin(gpu);
	vkCmdBeginQuery(gpu->commands, pool.handle, 0, 0);
	gpu_dispatch(gpu, 5);
	vkCmdEndQuery(gpu->commands, pool.handle, 0);
	CHECK(vkEndCommandBuffer(gpu->commands));
	gpu_submit(gpu, NULL);
	CHECK(vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE));
	if (vkGetQueryPoolResults(gpu->device, pool.handle, 0, 1, sizeof(got), got, sizeof(got),
				  0) != VK_NOT_READY)
		errx(1, "results came before their second pass");
	CHECK(vkSignalSemaphore(gpu->device, &host));
	CHECK(vkGetQueryPoolResults(gpu->device, pool.handle, 0, 1, sizeof(got), got, sizeof(got),
				    VK_QUERY_RESULT_WAIT_BIT));
	printf("%.0f %.0f %.0f\n", got[0].float64, got[1].float64, got[2].float64);
}

/* It exits without destroying anything. */
int main(int argc, char **argv)
{
	const char *mode = argc == 2 ? argv[1] : "";
	struct gpu gpu;

	gpu_open(&gpu, strcmp(mode, "pass") ? FOR_LABELS : FOR_QUERIES);
	if (!strcmp(mode, "held")) {
		wait_before_signal(&gpu, 7);
		wait_before_signal(&gpu, 0);
	} else if (!strcmp(mode, "leak")) {
		leak_labels(&gpu);
	} else if (!strcmp(mode, "pass")) {
		hold_second_pass(&gpu);
	} else {
		errx(2, "usage: vk-odd held|leak|pass");
	}
	return 0;
}
