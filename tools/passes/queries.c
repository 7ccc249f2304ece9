// SPDX-License-Identifier: MIT
#include "queries.h"

/* Turnip allows a command buffer only one pool, so it cannot grow. */
#define MAX_QUERIES 4096
#define MAX_WAITING 8192
#define NO_PLACE UINT32_MAX

enum state {
	IDLE,
	IN_FLIGHT,
	SHARED, /* it ran twice at once, so nothing tells when it may be reset */
};

struct waiting {
	VkQueue queue;
	u64 submit_ns;
	u32 query;
	bool submitted;
	char name[CAPTURE_NAME_MAX];
};

struct queries {
	VkDevice device;
	PFN_vkGetDeviceProcAddr proc;
	PFN_vkCmdBeginQuery begin;
	PFN_vkCmdEndQuery end;
	PFN_vkCmdWriteTimestamp stamp;
	PFN_vkResetQueryPool reset;
	PFN_vkGetQueryPoolResults get;
	VkQueryPool counts, timers;
	bool stolen, locked;
	VECTOR(struct waiting) waiting;
	u32 num_raw, num_spare;
	u32 spare[MAX_QUERIES];
	u8 states[MAX_QUERIES];
	u32 places[CAPTURE_MAX_COUNTERS]; /* of the setup's counters among the raw ones */
	u32 raw[CAPTURE_MAX_COUNTERS];
	u64 results[CAPTURE_MAX_COUNTERS];
	u64 values[CAPTURE_PASS_TIMERS + CAPTURE_MAX_COUNTERS];
};

#define DRIVER(queries, name) ((PFN_##name)(queries)->proc((queries)->device, #name))

static void choose_counters(struct queries *queries, const struct turnip *turnip)
{
	u32 used[PERFCNTR_MAX_GROUPS] = { 0 };

	for (u32 i = 0; i < link_setup->num_counters; i++) {
		struct perfcntr_counter_info info = { .size = sizeof(info) };
		u32 counter = link_setup->counters[i].countable;
		const struct turnip_group *group;

		queries->places[i] = NO_PLACE;
		if (perfcntr_chip_describe_counter(turnip->device.chip, counter, &info))
			continue;
		group = &turnip->groups[info.group];
		if (turnip->raw_indices[counter] < 0 ||
		    max(used[info.group], group->num_skipped) >= group->num_slots) {
			fprintf(stderr, "perfcntr: Turnip cannot count %s\n", info.name);
			continue;
		}
		for (; used[info.group] < group->num_skipped; used[info.group]++)
			queries->raw[queries->num_raw++] = group->filler;
		used[info.group]++;
		queries->places[i] = queries->num_raw;
		queries->raw[queries->num_raw++] = turnip->raw_indices[counter];
	}
}

static bool make_pool(struct queries *queries, const void *next, VkQueryType type, u32 count,
		      VkQueryPool *pool)
{
	const VkQueryPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.pNext = next,
		.queryType = type,
		.queryCount = count,
	};
	VkQueryPool made;

	if (DRIVER(queries, vkCreateQueryPool)(queries->device, &info, NULL, &made))
		return false;
	*pool = made;
	return true;
}

static bool make_pools(struct queries *queries, const struct turnip *turnip)
{
	const VkAcquireProfilingLockInfoKHR lock = {
		.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
	};
	const VkQueryPoolPerformanceCreateInfoKHR chosen = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
		.counterIndexCount = queries->num_raw,
		.pCounterIndices = queries->raw,
	};

	if (!queries->reset || !make_pool(queries, NULL, VK_QUERY_TYPE_TIMESTAMP,
					  CAPTURE_PASS_TIMERS * MAX_QUERIES, &queries->timers))
		return false;
	if (!queries->num_raw)
		return true;
	queries->locked = !DRIVER(queries, vkAcquireProfilingLockKHR)(queries->device, &lock);
	return queries->locked &&
	       turnip_count_passes(turnip, 0, queries->raw, queries->num_raw) == 1 &&
	       make_pool(queries, &chosen, VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR, MAX_QUERIES,
			 &queries->counts);
}

struct queries *queries_new(VkDevice device, PFN_vkGetDeviceProcAddr proc,
			    const struct turnip *turnip)
{
	struct queries *queries = calloc(1, sizeof(*queries));

	if (!queries)
		return NULL;
	queries->device = device;
	queries->proc = proc;
	queries->stolen = !turnip;
	if (!turnip) {
		EXPLAIN("the program has performance queries of its own");
		return queries;
	}
	queries->begin = DRIVER(queries, vkCmdBeginQuery);
	queries->end = DRIVER(queries, vkCmdEndQuery);
	queries->stamp = DRIVER(queries, vkCmdWriteTimestamp);
	queries->reset = DRIVER(queries, vkResetQueryPoolEXT);
	queries->get = DRIVER(queries, vkGetQueryPoolResults);
	choose_counters(queries, turnip);
	if (!make_pools(queries, turnip)) {
		EXPLAIN("the driver refused our queries; another program may hold the slots");
		return queries;
	}
	for (u32 query = MAX_QUERIES; query--;)
		queries->spare[queries->num_spare++] = query;
	return queries;
}

void queries_free(struct queries *queries)
{
	DRIVER(queries, vkDestroyQueryPool)(queries->device, queries->counts, NULL);
	DRIVER(queries, vkDestroyQueryPool)(queries->device, queries->timers, NULL);
	if (queries->locked)
		DRIVER(queries, vkReleaseProfilingLockKHR)(queries->device);
	free(queries->waiting.at);
	free(queries);
}

u32 queries_take(struct queries *queries)
{
	if (queries->num_spare)
		return queries->spare[--queries->num_spare];
	if (!queries->stolen)
		EXPLAIN("no query is left for it");
	return NO_QUERY;
}

static void abandon(struct queries *queries, u32 query)
{
	for (size_t i = 0; queries->states[query] == IN_FLIGHT && i < queries->waiting.count; i++)
		if (queries->waiting.at[i].query == query)
			queries->waiting.at[i].query = NO_QUERY;
}

void queries_give_back(struct queries *queries, u32 query)
{
	if (query == NO_QUERY)
		return;
	abandon(queries, query);
	queries->states[query] = IDLE;
	queries->spare[queries->num_spare++] = query;
}

/* The timers are innermost, so that the time leaves out the reading of the counters. */
void queries_begin(const struct queries *queries, VkCommandBuffer commands, u32 query)
{
	if (query == NO_QUERY)
		return;
	if (queries->counts)
		queries->begin(commands, queries->counts, query, 0);
	queries->stamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries->timers,
		       CAPTURE_PASS_TIMERS * query);
}

void queries_end(const struct queries *queries, VkCommandBuffer commands, u32 query)
{
	if (query == NO_QUERY)
		return;
	queries->stamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries->timers,
		       CAPTURE_PASS_TIMERS * query + 1);
	if (queries->counts)
		queries->end(commands, queries->counts, query);
}

void queries_expect(struct queries *queries, VkQueue queue, u32 query, const char *name)
{
	struct waiting pass = { .queue = queue, .submit_ns = link_now(), .query = NO_QUERY };

	if (query != NO_QUERY && queries->states[query] != IDLE) {
		EXPLAIN("its command buffer was submitted again before it had finished");
		abandon(queries, query);
		queries->states[query] = SHARED;
	} else if (query != NO_QUERY) {
		queries->reset(queries->device, queries->timers, CAPTURE_PASS_TIMERS * query,
			       CAPTURE_PASS_TIMERS);
		if (queries->counts)
			queries->reset(queries->device, queries->counts, query, 1);
		queries->states[query] = IN_FLIGHT;
		pass.query = query;
	}
	snprintf(pass.name, sizeof(pass.name), "%s", name);
	if (queries->waiting.count < MAX_WAITING && !vector_push(&queries->waiting, pass))
		return;
	EXPLAIN("too many are unfinished");
	link_log_pass(pass.name, pass.submit_ns, NULL, queries->stolen);
	if (query != NO_QUERY)
		queries->states[query] = SHARED;
}

void queries_submitted(struct queries *queries, VkQueue queue)
{
	for (size_t i = 0; i < queries->waiting.count; i++)
		queries->waiting.at[i].submitted |= queries->waiting.at[i].queue == queue;
}

static VkResult read_query(struct queries *queries, u32 query)
{
	size_t size = queries->num_raw * sizeof(u64);
	VkResult result =
		queries->get(queries->device, queries->timers, CAPTURE_PASS_TIMERS * query,
			     CAPTURE_PASS_TIMERS, CAPTURE_PASS_TIMERS * sizeof(u64),
			     queries->values, sizeof(u64), VK_QUERY_RESULT_64_BIT);

	if (!result && queries->counts)
		result = queries->get(queries->device, queries->counts, query, 1, size,
				      queries->results, size, 0);
	for (u32 i = 0; !result && i < link_setup->num_counters; i++)
		queries->values[CAPTURE_PASS_TIMERS + i] =
			queries->places[i] == NO_PLACE ? CAPTURE_NO_COUNT :
							 queries->results[queries->places[i]];
	return result;
}

static bool log_if_finished(struct queries *queries, const struct waiting *pass)
{
	VkResult result = VK_ERROR_UNKNOWN;

	if (pass->query != NO_QUERY) {
		result = read_query(queries, pass->query);
		if (result == VK_NOT_READY)
			return false;
		queries->states[pass->query] = result ? SHARED : IDLE;
	}
	link_log_pass(pass->name, pass->submit_ns, result ? NULL : queries->values,
		      queries->stolen);
	return true;
}

/* A queue keeps its order, so there is no need to ask about what follows an unfinished pass. */
void queries_collect(struct queries *queries)
{
	VkQueue busy = VK_NULL_HANDLE;
	size_t kept = 0;

	for (size_t i = 0; i < queries->waiting.count; i++) {
		const struct waiting *pass = &queries->waiting.at[i];

		if (pass->submitted && pass->queue != busy && log_if_finished(queries, pass))
			continue;
		busy = pass->queue;
		if (kept++ != i)
			queries->waiting.at[kept - 1] = *pass;
	}
	queries->waiting.count = kept;
}
