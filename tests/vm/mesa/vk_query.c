// SPDX-License-Identifier: MIT
/* Turnip's own counters, which it offers with TU_DEBUG=perfcraw, each around one dispatch. */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "vk_client.h"

#define MAX_COUNTERS 2048
/* As many as the largest group has slots. A smaller group takes several passes. */
#define BATCH 24

static VkPerformanceCounterKHR counters[MAX_COUNTERS];
static VkPerformanceCounterDescriptionKHR descriptions[MAX_COUNTERS];

static uint32_t list_counters(const struct gpu *gpu)
{
	uint32_t count = MAX_COUNTERS;

	for (uint32_t i = 0; i < count; i++) {
		counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
		descriptions[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
	}
	if (LOOK_UP(gpu, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
		    gpu->physical, 0, &count, counters, descriptions))
		errx(1, "cannot list the counters");
	return count;
}

static void run_passes(const struct gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *chosen)
{
	VkPerformanceQuerySubmitInfoKHR pass = {
		.sType = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
	};
	uint32_t passes;

	LOOK_UP(gpu, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
	(gpu->physical, chosen, &passes);
	for (; pass.counterPassIndex < passes; pass.counterPassIndex++)
		gpu_submit(gpu, &pass);
}

static void measure(const struct gpu *gpu, uint32_t workgroups, const uint32_t *indices,
		    uint32_t count)
{
	VkQueryPoolPerformanceCreateInfoKHR chosen = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
		.counterIndexCount = count,
		.pCounterIndices = indices,
	};
	VkQueryPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.pNext = &chosen,
		.queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
		.queryCount = 1,
	};
	VkPerformanceCounterResultKHR results[BATCH];
	VkQueryPool pool;

	CHECK(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
	vkResetQueryPool(gpu->device, pool, 0, 1);
	gpu_begin(gpu);
	vkCmdBeginQuery(gpu->commands, pool, 0, 0);
	gpu_dispatch(gpu, workgroups);
	vkCmdEndQuery(gpu->commands, pool, 0);
	CHECK(vkEndCommandBuffer(gpu->commands));
	run_passes(gpu, &chosen);

	CHECK(vkGetQueryPoolResults(gpu->device, pool, 0, 1, sizeof(results), results,
				    sizeof(results), VK_QUERY_RESULT_WAIT_BIT));
	for (uint32_t i = 0; i < count; i++)
		printf("%s %s %" PRIu64 "\n", descriptions[indices[i]].category,
		       descriptions[indices[i]].name, results[i].uint64);
	vkDestroyQueryPool(gpu->device, pool, NULL);
}

void query_counters(const struct gpu *gpu, uint32_t workgroups, const char *prefix)
{
	VkAcquireProfilingLockInfoKHR lock = {
		.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
	};
	uint32_t total = list_counters(gpu), batch[BATCH], count = 0;

	CHECK(LOOK_UP(gpu, vkAcquireProfilingLockKHR)(gpu->device, &lock));
	for (uint32_t i = 0; i < total; i++) {
		bool ends_group = i + 1 == total || strcmp(descriptions[i].category,
							   descriptions[i + 1].category) != 0;

		if (!strncmp(descriptions[i].name, prefix, strlen(prefix)))
			batch[count++] = i;
		if (count == BATCH || (count && ends_group)) {
			measure(gpu, workgroups, batch, count);
			count = 0;
		}
	}
	LOOK_UP(gpu, vkReleaseProfilingLockKHR)(gpu->device);
}
