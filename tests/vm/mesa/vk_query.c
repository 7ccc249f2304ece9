// SPDX-License-Identifier: MIT
/* Turnip's own counters, which it offers with TU_DEBUG=perfcraw, each around one dispatch. */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "stopwatch.h"
#include "vk_client.h"

/* As many as the largest group has slots. A smaller group takes several passes. */
#define BATCH 24

static void measure(const struct gpu *gpu, uint32_t workgroups, const struct counter_list *list,
		    const uint32_t *indices, uint32_t count)
{
	struct counter_pool pool = make_counter_pool(gpu, indices, count, 1);
	VkPerformanceCounterResultKHR results[BATCH];

	count_dispatch(gpu, pool, workgroups, results, sizeof(results));
	for (uint32_t i = 0; i < count; i++)
		printf("%s %s %" PRIu64 "\n", list->texts[indices[i]].category,
		       list->texts[indices[i]].name, results[i].uint64);
	vkDestroyQueryPool(gpu->device, pool.handle, NULL);
}

void query_counters(const struct gpu *gpu, uint32_t workgroups, const char *prefix)
{
	const struct counter_list *list = list_counters(gpu);
	uint32_t batch[BATCH], count = 0;

	lock_profiling(gpu);
	for (uint32_t i = 0; i < list->count; i++) {
		bool ends_group = i + 1 == list->count ||
				  strcmp(list->texts[i].category, list->texts[i + 1].category) != 0;

		if (!strncmp(list->texts[i].name, prefix, strlen(prefix)))
			batch[count++] = i;
		if (count == BATCH || (count && ends_group)) {
			measure(gpu, workgroups, list, batch, count);
			count = 0;
		}
	}
	LOOK_UP(gpu, vkReleaseProfilingLockKHR)(gpu->device);
}

void time_queries(const struct gpu *gpu, uint32_t queries, const char *prefix)
{
	const struct counter_list *list = list_counters(gpu);
	VkPerformanceCounterResultKHR result;
	struct counter_pool pool;
	uint32_t index = 0;
	double start_ns;

	while (index < list->count && strncmp(list->texts[index].name, prefix, strlen(prefix)) != 0)
		index++;
	if (index == list->count)
		errx(1, "no counter starts with %s", prefix);
	lock_profiling(gpu);
	pool = make_counter_pool(gpu, &index, 1, 1);
	start_ns = now_ns();
	for (uint32_t i = 0; i < queries; i++) {
		vkResetQueryPool(gpu->device, pool.handle, 0, 1);
		count_dispatch(gpu, pool, 1, &result, sizeof(result));
	}
	print_time_of_each(start_ns, queries);
	vkDestroyQueryPool(gpu->device, pool.handle, NULL);
}
