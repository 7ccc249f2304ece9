// SPDX-License-Identifier: MIT
/*
 * Drives the core with any order of claims, reads, streams and faults. Whatever it reports as
 * exact must equal the events that were injected, which are tallied here, apart from the simulator.
 */
#include <assert.h>

#include "../../../kernel/sim/sim.h"

#define CLIENTS 4
#define COUNTERS 3
#define IDS 8 /* more than the small groups have slots */
#define CAPACITY 16
#define MAX_STEPS 400
#define THIEF_ID 250

struct client {
	struct perfcntr_core_claim claim;
	struct perfcntr_core_stream stream;
	struct perfcntr_ioc_counter counters[COUNTERS];
	struct perfcntr_ioc_value read[COUNTERS], streamed[COUNTERS];
	u64 read_at, streamed_at;
};

static const char *const groups[] = { "SP", "TSE", "BV_TSE", "VSC" };

static struct world {
	struct perfcntr_sim sim;
	struct perfcntr_core core;
	struct client clients[CLIENTS];
	struct {
		u64 time, events;
		u32 group, id;
	} bursts[MAX_STEPS];
	u32 num_bursts;
	u64 now;
	const u8 *data, *end;
} w;

static u32 pick(u32 choices)
{
	return w.data < w.end ? *w.data++ % choices : 0;
}

static u32 pick_group(void)
{
	const struct perfcntr_generation *gen = w.core.gen;

	return perfcntr_table_group(gen, groups[pick(ARRAY_SIZE(groups))]) - gen->groups;
}

static void verify(const struct client *client, struct perfcntr_ioc_value *from, u64 *since,
		   const struct perfcntr_ioc_value *to, u64 until)
{
	for (u32 i = 0; *since && i < COUNTERS; i++) {
		u64 expected = 0;

		for (u32 b = 0; b < w.num_bursts; b++)
			if (w.bursts[b].time > *since && w.bursts[b].time < until &&
			    w.bursts[b].group == client->counters[i].group &&
			    w.bursts[b].id == client->counters[i].countable)
				expected += w.bursts[b].events;
		assert(to[i].total >= from[i].total);
		if (from[i].status == PERFCNTR_IOC_COUNTING && from[i].gaps == to[i].gaps)
			assert(to[i].total - from[i].total == expected);
	}
	memcpy(from, to, COUNTERS * sizeof(*to));
	*since = until;
}

static void drain(struct client *client)
{
	struct perfcntr_ioc_ring *ring = client->stream.ring;

	for (; ring && ring->tail != ring->head; ring->tail++) {
		const struct perfcntr_ioc_record *record =
			(void *)((char *)ring + ring->data_offset +
				 ring->tail % CAPACITY * ring->record_size);

		verify(client, client->streamed, &client->streamed_at, record->values,
		       record->time_ns);
	}
}

static void release(struct client *client)
{
	perfcntr_core_stop_stream(&w.core, &client->stream, w.now);
	drain(client);
	perfcntr_core_release(&w.core, &client->claim);
	free(client->stream.ring);
	memset(client, 0, sizeof(*client));
}

static void claim(struct client *client)
{
	u32 failed;

	release(client);
	for (u32 i = 0; i < COUNTERS; i++) {
		client->counters[i].group = pick_group();
		client->counters[i].countable = pick(IDS);
	}
	if (perfcntr_core_claim(&w.core, &client->claim, client->counters, COUNTERS, &failed,
				w.now))
		assert(!client->claim.num_slots);
}

static void start_stream(struct client *client)
{
	struct perfcntr_ioc_stream config = { .capacity = CAPACITY };

	config.period_ns = PERFCNTR_IOC_MIN_PERIOD_NS << pick(10);
	config.watermark = 1 + pick(CAPACITY);
	if (client->stream.ring || perfcntr_core_size_stream(&client->claim, &config))
		return;
	perfcntr_core_start_stream(&w.core, &client->stream, &client->claim, &config,
				   calloc(1, config.map_size), w.now);
}

static void read_claim(struct client *client)
{
	struct perfcntr_ioc_value values[COUNTERS];

	perfcntr_core_read(&w.core, &client->claim, values, w.now);
	verify(client, client->read, &client->read_at, values, w.now);
}

static void inject(const char *text)
{
	struct perfcntr_sim_fault fault;

	if (!perfcntr_sim_parse_fault(&w.sim, text, &fault))
		perfcntr_sim_inject(&w.sim, &fault, w.now);
}

static void burst(void)
{
	u32 group = pick_group(), id = pick(IDS);
	u64 events = pick(256);
	char text[80];

	events <<= pick(30);
	w.bursts[w.num_bursts].time = w.now;
	w.bursts[w.num_bursts].events = events;
	w.bursts[w.num_bursts].group = group;
	w.bursts[w.num_bursts++].id = id;
	snprintf(text, sizeof(text), "count %s %u %llu", w.core.gen->groups[group].name, id,
		 events);
	inject(text);
}

static void disturb(void)
{
	static const char *const faults[] = { "reset", "sleep", "wake", "busy", "idle", "latch 0" };
	const struct perfcntr_group_table *group = &w.core.gen->groups[pick_group()];
	u32 kind = pick(ARRAY_SIZE(faults) + 2);
	char text[80];

	snprintf(text, sizeof(text), "steal %s %u %u", group->name, pick(group->num_slots),
		 THIEF_ID);
	if (kind == ARRAY_SIZE(faults))
		inject(text);
	else if (kind < ARRAY_SIZE(faults))
		inject(faults[kind]);
	/* Clearing shows only if the cycle counter was further on than it can get by the next look. */
	else if (w.core.cycles > PERFCNTR_SIM_FREQ_HZ / 10)
		inject("zero");
}

static void pass_time(u64 until)
{
	while (perfcntr_core_next_due(&w.core) <= until) {
		w.now = max(w.now, perfcntr_core_next_due(&w.core));
		perfcntr_core_run(&w.core, w.now);
	}
	w.now = until;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static void (*const uses[])(struct client *) = { start_stream, read_claim, drain, release };

	memset(&w, 0, sizeof(w));
	w.data = data;
	w.end = data + size;
	perfcntr_sim_init(&w.sim, perfcntr_table_chip_by_name(pick(2) ? "a740" : "a830"), "none", 1,
			  0);
	perfcntr_core_init(&w.core, &w.sim.hw);

	/* Each step has an instant of its own, so a burst is plainly before or after a sample. */
	for (u32 step = 0; step < MAX_STEPS && w.data < w.end; step++) {
		struct client *client = &w.clients[pick(CLIENTS)];
		u32 action = pick(4 + ARRAY_SIZE(uses));

		w.now++;
		if (action == 0)
			claim(client);
		else if (action == 1)
			burst();
		else if (action == 2)
			disturb();
		else if (action == 3)
			pass_time(w.now + (PERFCNTR_IOC_MIN_PERIOD_NS << pick(11)));
		else if (client->claim.num_slots)
			uses[action - 4](client);
	}
	w.now++;
	for (u32 i = 0; i < CLIENTS; i++)
		release(&w.clients[i]);
	assert(!w.core.num_used && !w.core.num_streams && !w.sim.violations);
	return 0;
}
