// SPDX-License-Identifier: MIT
/* What it costs the whole system to record and submit one dispatch, with Turnip's query or without. */
#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "vk_client.h"

#define MAX_COUNTERS 2048
#define WARM_UP 1100

static VkPerformanceCounterKHR counters[MAX_COUNTERS];
static VkPerformanceCounterDescriptionKHR descriptions[MAX_COUNTERS];
static VkPerformanceCounterResultKHR results[MAX_COUNTERS];
static uint32_t indices[MAX_COUNTERS];

/* Of every task, so that the kernel's workers and a profiler are counted too. */
static double cpu_ns(void)
{
	double sum = 0;
	glob_t files;

	if (glob("/proc/[0-9]*/task/*/schedstat", 0, NULL, &files))
		errx(1, "this kernel has no schedstat");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "r");
		char line[80];

		if (file && fgets(line, sizeof(line), file))
			sum += strtod(line, NULL);
		if (file)
			fclose(file);
	}
	globfree(&files);
	return sum;
}

static VkQueryPool make_pool(const struct gpu *gpu, char **names, uint32_t count)
{
	VkAcquireProfilingLockInfoKHR lock = {
		.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
	};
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
	uint32_t total = MAX_COUNTERS;
	VkQueryPool pool;

	CHECK(LOOK_UP(gpu, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
		gpu->physical, 0, &total, counters, descriptions));
	for (uint32_t i = 0; i < count; i++) {
		while (indices[i] < total && strcmp(descriptions[indices[i]].name, names[i]) != 0)
			indices[i]++;
		if (indices[i] == total)
			errx(1, "Turnip has no %s", names[i]);
	}
	CHECK(LOOK_UP(gpu, vkAcquireProfilingLockKHR)(gpu->device, &lock));
	CHECK(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
	return pool;
}

static void run_round(const struct gpu *gpu, VkQueryPool pool)
{
	static const VkPerformanceQuerySubmitInfoKHR pass = {
		.sType = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
	};

	if (pool)
		vkResetQueryPool(gpu->device, pool, 0, 1);
	gpu_begin(gpu);
	if (pool)
		vkCmdBeginQuery(gpu->commands, pool, 0, 0);
	gpu_dispatch(gpu, 1);
	if (pool)
		vkCmdEndQuery(gpu->commands, pool, 0);
	CHECK(vkEndCommandBuffer(gpu->commands));
	gpu_submit(gpu, pool ? &pass : NULL);
	if (pool)
		CHECK(vkGetQueryPoolResults(gpu->device, pool, 0, 1, sizeof(results), results,
					    sizeof(results), VK_QUERY_RESULT_WAIT_BIT));
}

int main(int argc, char **argv)
{
	VkQueryPool pool = VK_NULL_HANDLE;
	double start_ns, looking_ns;
	uint32_t rounds;
	struct gpu gpu;

	if (argc < 2 || argc > MAX_COUNTERS)
		errx(2, "usage: vk-cost ROUNDS [COUNTER...]");
	rounds = parse_count(argv[1]);
	gpu_open(&gpu, argc > 2 ? FOR_QUERIES : FOR_SUBMITS);
	if (argc > 2)
		pool = make_pool(&gpu, argv + 2, argc - 2);
	for (uint32_t i = 0; i < WARM_UP; i++)
		run_round(&gpu, pool);
	looking_ns = cpu_ns();
	start_ns = cpu_ns();
	looking_ns = start_ns - looking_ns;
	for (uint32_t i = 0; i < rounds; i++)
		run_round(&gpu, pool);
	fprintf(stderr, "ns %.0f\nrounds %u\n", (cpu_ns() - start_ns - looking_ns) / rounds,
		WARM_UP + rounds);
	return 0;
}
