// SPDX-License-Identifier: MIT
/*
 * vk-metrics SIZE asks for all that VK_KHR_performance_query lists, as a debugger would. Query N
 * holds N + 1 times SIZE: workgroups in the first two, and vertices in a render pass in the others.
 */
#include <err.h>
#include <stdio.h>

#include "arguments.h"
#include "vk_client.h"

#define MAX_COUNTERS 2048
#define QUERIES 4

static VkPerformanceCounterKHR counters[MAX_COUNTERS];
static VkPerformanceCounterDescriptionKHR texts[MAX_COUNTERS];
static VkPerformanceCounterResultKHR results[QUERIES][MAX_COUNTERS];
static uint32_t indices[MAX_COUNTERS];

static uint32_t choose_all(const struct gpu *gpu)
{
	uint32_t count = MAX_COUNTERS;

	for (uint32_t i = 0; i < MAX_COUNTERS; i++) {
		indices[i] = i;
		counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
		texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
	}
	CHECK(LOOK_UP(gpu, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
		gpu->physical, 0, &count, counters, texts));
	for (uint32_t i = 0; i < count; i++)
		if (counters[i].scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
		    counters[i].storage != VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR)
			errx(1, "%s is not a double for one command", texts[i].name);
	return count;
}

static void record(const struct gpu *gpu, VkQueryPool pool, const VkRenderPassBeginInfo *pass,
		   VkPipeline pipeline, uint32_t size)
{
	gpu_begin(gpu);
	for (uint32_t query = 0; query < QUERIES; query++) {
		if (query == QUERIES / 2) {
			vkCmdBeginRenderPass(gpu->commands, pass, VK_SUBPASS_CONTENTS_INLINE);
			vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
		}
		vkCmdBeginQuery(gpu->commands, pool, query, 0);
		if (query < QUERIES / 2)
			gpu_dispatch(gpu, size * (query + 1));
		else
			vkCmdDraw(gpu->commands, size * (query + 1), 1, 0, 0);
		vkCmdEndQuery(gpu->commands, pool, query);
	}
	vkCmdEndRenderPass(gpu->commands);
	CHECK(vkEndCommandBuffer(gpu->commands));
}

static void replay(const struct gpu *gpu, VkQueryPool pool, uint32_t size, uint32_t passes)
{
	VkPerformanceQuerySubmitInfoKHR submit = {
		.sType = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
	};
	VkRenderPassBeginInfo pass = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderPass = make_pass(gpu),
		.renderArea.extent = { 32, 32 },
	};
	VkPipeline pipeline = make_draw_pipeline(gpu, pass.renderPass);

	pass.framebuffer = make_framebuffer(gpu, pass.renderPass);
	record(gpu, pool, &pass, pipeline, size);
	for (; submit.counterPassIndex < passes; submit.counterPassIndex++)
		gpu_submit(gpu, &submit);
	vkDestroyPipeline(gpu->device, pipeline, NULL);
	vkDestroyFramebuffer(gpu->device, pass.framebuffer, NULL);
	vkDestroyRenderPass(gpu->device, pass.renderPass, NULL);
}

int main(int argc, char **argv)
{
	const VkAcquireProfilingLockInfoKHR lock = {
		.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
	};
	VkQueryPoolPerformanceCreateInfoKHR chosen = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
		.pCounterIndices = indices,
	};
	const VkQueryPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.pNext = &chosen,
		.queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
		.queryCount = QUERIES,
	};
	VkQueryPool pool;
	struct gpu gpu;
	uint32_t passes;

	if (argc != 2)
		errx(2, "usage: vk-metrics SIZE");
	gpu_open(&gpu, FOR_QUERIES);
	chosen.counterIndexCount = choose_all(&gpu);
	LOOK_UP(&gpu, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
	(gpu.physical, &chosen, &passes);
	CHECK(LOOK_UP(&gpu, vkAcquireProfilingLockKHR)(gpu.device, &lock));
	CHECK(vkCreateQueryPool(gpu.device, &info, NULL, &pool));
	vkResetQueryPool(gpu.device, pool, 0, QUERIES);
	replay(&gpu, pool, parse_count(argv[1]), passes);
	CHECK(vkGetQueryPoolResults(gpu.device, pool, 0, QUERIES, sizeof(results), results,
				    sizeof(*results), VK_QUERY_RESULT_WAIT_BIT));

	printf("passes %u\n", passes);
	for (uint32_t i = 0; i < chosen.counterIndexCount; i++) {
		printf("%s %s", texts[i].category, texts[i].name);
		for (uint32_t query = 0; query < QUERIES; query++)
			printf(" %.17g", results[query][i].float64);
		putchar('\n');
	}
	vkDestroyQueryPool(gpu.device, pool, NULL);
	vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &gpu.commands);
	LOOK_UP(&gpu, vkReleaseProfilingLockKHR)(gpu.device);
	gpu_close(&gpu);
	return 0;
}
