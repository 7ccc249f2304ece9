// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Periodic sampling into rings.
 *
 * Bus reads are the cost of a sample, so between checks only lo is read, and those records are
 * held back. If the next check finds no lap, reset or theft, they were exact and are published.
 * Otherwise they are withdrawn and counted as lost; totals come from full reads either way.
 */
#include "core.h"

static u32 record_size(const struct perfcntr_core_claim *claim)
{
	return sizeof(struct perfcntr_ioc_record) +
	       claim->num_slots * sizeof(struct perfcntr_ioc_value);
}

/* Checks a configuration and fills in its map_size. */
int perfcntr_core_size_stream(const struct perfcntr_core_claim *claim,
			      struct perfcntr_ioc_stream *config)
{
	u64 size = sizeof(struct perfcntr_ioc_ring) + (u64)config->capacity * record_size(claim);

	if (config->flags)
		return -EINVAL;
	if (config->period_ns < PERFCNTR_IOC_MIN_PERIOD_NS ||
	    config->period_ns > PERFCNTR_IOC_MAX_PERIOD_NS)
		return -ERANGE;
	if (config->capacity < 2 || config->capacity & (config->capacity - 1) ||
	    size > PERFCNTR_IOC_MAX_RING_BYTES)
		return -ERANGE;
	if (!config->watermark || config->watermark > config->capacity)
		return -ERANGE;
	config->map_size = size;
	return 0;
}

/* A tail that the client has scribbled on costs only its own samples. */
static bool has_room(const struct perfcntr_core_stream *stream, u32 spare)
{
	return stream->staged - smp_load_acquire(&stream->ring->tail) < stream->capacity - spare;
}

static void stage(struct perfcntr_core_stream *stream, u64 now)
{
	const struct perfcntr_core_claim *claim = stream->claim;
	size_t offset = (size_t)(stream->staged & (stream->capacity - 1)) * record_size(claim);
	struct perfcntr_ioc_record *record = (void *)((char *)(stream->ring + 1) + offset);
	u32 i;

	record->time_ns = now;
	record->lost = stream->lost;
	for (i = 0; i < claim->num_slots; i++) {
		struct perfcntr_ioc_value value = claim->slots[i]->value;

		value.total += claim->slots[i]->ahead;
		record->values[i] = value;
	}
	stream->unchecked += stream->lost + 1;
	stream->lost = 0;
	stream->staged++;
}

static void publish(struct perfcntr_core_stream *stream)
{
	stream->unchecked = 0;
	WRITE_ONCE(stream->head, stream->staged);
	/* Pairs with the client's acquire: the records are whole before it sees them. */
	smp_store_release(&stream->ring->head, stream->staged);
}

/* After a check, decides the fate of the records that were held back. */
static void settle(struct perfcntr_core_stream *stream)
{
	const struct perfcntr_core_claim *claim = stream->claim;
	u64 invalidations = 0;
	u32 i;

	for (i = 0; i < claim->num_slots; i++)
		invalidations += claim->slots[i]->invalidations;
	if (invalidations != stream->invalidations) {
		stream->lost += stream->unchecked;
		stream->staged = stream->head;
		stream->invalidations = invalidations;
	}
	publish(stream);
}

static void record_checked(struct perfcntr_core_stream *stream, u32 spare, u64 now)
{
	settle(stream);
	if (!has_room(stream, spare)) {
		stream->lost++;
		return;
	}
	stage(stream, now);
	publish(stream);
}

/* The first record, or the last, for which the ring keeps a place. */
static void sample_now(struct perfcntr_core *core, struct perfcntr_core_stream *stream, u64 now)
{
	core->round++;
	perfcntr_core_check(core, stream->claim->slots, stream->claim->num_slots, now);
	record_checked(stream, 0, now);
}

/* Fast streams fall into step with one another, so that they share their reads. */
static u64 first_due(const struct perfcntr_core *core, u64 period, u64 now)
{
	u32 i;

	for (i = 0; period < PERFCNTR_TICK_NS && i < core->num_streams; i++) {
		const struct perfcntr_core_stream *other = core->streams[i];
		u64 shorter = min(period, other->period), longer = max(period, other->period);

		if (other->due > now && div64_u64(longer, shorter) * shorter == longer)
			return other->due - div64_u64(other->due - now - 1, period) * period;
	}
	return now + period;
}

/* @config has been through perfcntr_core_size_stream(), and @memory is that many zeros. */
int perfcntr_core_start_stream(struct perfcntr_core *core, struct perfcntr_core_stream *stream,
			       const struct perfcntr_core_claim *claim,
			       const struct perfcntr_ioc_stream *config, void *memory, u64 now)
{
	if (core->num_streams == PERFCNTR_IOC_MAX_STREAMS)
		return -EUSERS;

	*stream = (struct perfcntr_core_stream){
		.claim = claim,
		.ring = memory,
		.period = config->period_ns,
		.due = first_due(core, config->period_ns, now),
		.capacity = config->capacity,
		.watermark = min(config->watermark, config->capacity - 1),
		.running = true,
	};
	stream->ring->capacity = config->capacity;
	stream->ring->record_size = record_size(claim);
	stream->ring->data_offset = sizeof(*stream->ring);
	core->streams[core->num_streams++] = stream;

	sample_now(core, stream, now);
	return 0;
}

/* Ends a stream without touching the GPU. */
void perfcntr_core_drop_stream(struct perfcntr_core *core, struct perfcntr_core_stream *stream)
{
	u32 i = 0;

	if (!stream->running)
		return;
	while (core->streams[i] != stream)
		i++;
	core->streams[i] = core->streams[--core->num_streams];
	WRITE_ONCE(stream->running, false);
}

void perfcntr_core_stop_stream(struct perfcntr_core *core, struct perfcntr_core_stream *stream,
			       u64 now)
{
	if (!stream->running)
		return;
	sample_now(core, stream, now);
	perfcntr_core_drop_stream(core, stream);
}

/* Needs no lock. */
bool perfcntr_core_stream_ready(const struct perfcntr_core_stream *stream)
{
	u32 waiting = READ_ONCE(stream->head) - READ_ONCE(stream->ring->tail);

	return waiting >= stream->watermark || !READ_ONCE(stream->running);
}

/* When perfcntr_core_run() next has work, or U64_MAX. */
u64 perfcntr_core_next_due(const struct perfcntr_core *core)
{
	u64 due = core->num_used ? core->next_tick : U64_MAX;
	u32 i;

	for (i = 0; i < core->num_streams; i++)
		due = min(due, core->streams[i]->due);
	return due;
}

/* Moves a deadline past @now, in whole periods. Returns how many were missed. */
static u64 advance(u64 *due, u64 period, u64 now)
{
	u64 missed = now - *due < period ? 0 : div64_u64(now - *due, period);

	*due += (missed + 1) * period;
	return missed;
}

static bool may_hold_back(const struct perfcntr_core_stream *stream)
{
	return stream->period < PERFCNTR_TICK_NS &&
	       stream->staged - stream->head + 1 < stream->watermark;
}

static enum perfcntr_stream_step
measure_stream(struct perfcntr_core *core, struct perfcntr_core_stream *stream, bool tick, u64 now)
{
	const struct perfcntr_core_claim *claim = stream->claim;

	if (now < stream->due)
		return tick ? PERFCNTR_STEP_SETTLE : PERFCNTR_STEP_NONE;

	stream->lost += advance(&stream->due, stream->period, now);
	if (tick)
		return PERFCNTR_STEP_CHECKED;
	if (!may_hold_back(stream)) {
		perfcntr_core_check(core, claim->slots, claim->num_slots, now);
		return PERFCNTR_STEP_CHECKED;
	}
	if (!has_room(stream, 1)) {
		stream->lost++;
		return PERFCNTR_STEP_NONE;
	}
	perfcntr_core_sample(core, claim->slots, claim->num_slots, now);
	return PERFCNTR_STEP_UNCHECKED;
}

/*
 * Makes the register accesses that are due, which must follow @now closely. Streams share them, so
 * the GPU's slots bound their number. Each stream then needs perfcntr_core_record().
 */
void perfcntr_core_measure(struct perfcntr_core *core, u64 now)
{
	bool tick = core->num_used && now >= core->next_tick;
	u32 i;

	core->round++;
	if (tick) {
		advance(&core->next_tick, core->tick_ns, now);
		if (core->hw->ops->keep_awake)
			core->hw->ops->keep_awake(core->hw);
		perfcntr_core_check(core, core->used, core->num_used, now);
	}
	for (i = 0; i < core->num_streams; i++)
		core->streams[i]->step = measure_stream(core, core->streams[i], tick, now);
}

/* Writes what was measured at @now to the ring. It touches no register, so it need not hurry. */
void perfcntr_core_record(struct perfcntr_core_stream *stream, u64 now)
{
	switch (stream->step) {
	case PERFCNTR_STEP_NONE:
		break;
	case PERFCNTR_STEP_SETTLE:
		settle(stream);
		break;
	case PERFCNTR_STEP_CHECKED:
		record_checked(stream, 1, now);
		break;
	case PERFCNTR_STEP_UNCHECKED:
		stage(stream, now);
		break;
	}
}

/* Both steps, for a caller whose clock stands still in between. */
void perfcntr_core_run(struct perfcntr_core *core, u64 now)
{
	u32 i;

	perfcntr_core_measure(core, now);
	for (i = 0; i < core->num_streams; i++)
		perfcntr_core_record(core->streams[i], now);
}
