// SPDX-License-Identifier: MIT
/* The steps of VK_KHR_performance_query that every client takes. */
#include <err.h>

#include "vk_client.h"

const struct counter_list *list_counters(const struct gpu *gpu)
{
	static struct counter_list list;

	list.count = MAX_COUNTERS;
	for (uint32_t i = 0; i < list.count; i++) {
		list.counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
		list.texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
	}
	if (LOOK_UP(gpu, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
		    gpu->physical, 0, &list.count, list.counters, list.texts))
		errx(1, "cannot list the counters");
	return &list;
}

void lock_profiling(const struct gpu *gpu)
{
	const VkAcquireProfilingLockInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
	};

	CHECK(LOOK_UP(gpu, vkAcquireProfilingLockKHR)(gpu->device, &info));
}

struct counter_pool make_counter_pool(const struct gpu *gpu, const uint32_t *indices,
				      uint32_t count, uint32_t queries)
{
	const VkQueryPoolPerformanceCreateInfoKHR chosen = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
		.counterIndexCount = count,
		.pCounterIndices = indices,
	};
	const VkQueryPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.pNext = &chosen,
		.queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
		.queryCount = queries,
	};
	struct counter_pool pool;

	LOOK_UP(gpu, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
	(gpu->physical, &chosen, &pool.passes);
	CHECK(vkCreateQueryPool(gpu->device, &info, NULL, &pool.handle));
	vkResetQueryPool(gpu->device, pool.handle, 0, queries);
	return pool;
}

void submit_each_pass(const struct gpu *gpu, struct counter_pool pool)
{
	VkPerformanceQuerySubmitInfoKHR pass = {
		.sType = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
	};

	for (; pass.counterPassIndex < pool.passes; pass.counterPassIndex++)
		gpu_submit(gpu, &pass);
}

void count_dispatch(const struct gpu *gpu, struct counter_pool pool, uint32_t workgroups,
		    VkPerformanceCounterResultKHR *results, size_t size)
{
	gpu_begin(gpu);
	vkCmdBeginQuery(gpu->commands, pool.handle, 0, 0);
	gpu_dispatch(gpu, workgroups);
	vkCmdEndQuery(gpu->commands, pool.handle, 0);
	CHECK(vkEndCommandBuffer(gpu->commands));
	submit_each_pass(gpu, pool);
	CHECK(vkGetQueryPoolResults(gpu->device, pool.handle, 0, 1, size, results, size,
				    VK_QUERY_RESULT_WAIT_BIT));
}
