// SPDX-License-Identifier: MIT
/*
 * The cost of a frame that records one dispatch, submits it and waits. With counters, it also resets
 * a query, records that around the dispatch, fetches its results and adds them to totals.
 */
#include <err.h>
#include <string.h>

#include "../capture/cost.h"
#include "arguments.h"
#include "vk_client.h"

static struct gpu gpu;
static struct counter_pool pool;
static uint32_t num_counters;
static volatile uint64_t totals[MAX_COUNTERS];

static void make_pool(char **names)
{
	const struct counter_list *list = list_counters(&gpu);
	static uint32_t indices[MAX_COUNTERS];

	for (uint32_t i = 0; i < num_counters; i++) {
		while (indices[i] < list->count &&
		       strcmp(list->texts[indices[i]].name, names[i]) != 0)
			indices[i]++;
		if (indices[i] == list->count)
			errx(1, "the driver has no %s", names[i]);
	}
	lock_profiling(&gpu);
	pool = make_counter_pool(&gpu, indices, num_counters, 1);
	if (pool.passes != 1)
		errx(1, "the counters need %u passes", pool.passes);
}

static void plain_frame(void)
{
	gpu_begin(&gpu);
	gpu_dispatch(&gpu, 1);
	CHECK(vkEndCommandBuffer(gpu.commands));
	gpu_submit(&gpu, NULL);
}

static void frame_with_query(void)
{
	static VkPerformanceCounterResultKHR results[MAX_COUNTERS];

	vkResetQueryPool(gpu.device, pool.handle, 0, 1);
	count_dispatch(&gpu, pool, 1, results, sizeof(results));
	for (uint32_t i = 0; i < num_counters; i++)
		totals[i] += results[i].uint64;
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc > MAX_COUNTERS)
		errx(2, "usage: vk-cost ROUNDS [COUNTER...]");
	num_counters = argc - 2;
	gpu_open(&gpu, num_counters ? FOR_QUERIES : FOR_SUBMITS);
	if (num_counters)
		make_pool(argv + 2);
	print_cost(num_counters ? frame_with_query : plain_frame, parse_count(argv[1]));
	return 0;
}
