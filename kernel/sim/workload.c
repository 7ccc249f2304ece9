// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Every countable has a rate in each kind of work, and its count is the sum of rate times time.
 * Any interval is therefore a blend of the kinds, and what holds in each of them, such as
 * hits <= requests, holds in the blend.
 */
#include "rates.h"

#define FRAME_SHIFT 24 /* 16.8 ms */
#define FRAME_NS (1U << FRAME_SHIFT)
#define DRIFT_SHIFT 4 /* the load also wanders, over this power of two of frames */
#define WOBBLE_NS (FRAME_NS / 16)

enum variant {
	SCENE,
	TUNED,
	NONE
};

static const char *const variant_names[] = {
	[SCENE] = "scene",
	[TUNED] = "tuned",
	[NONE] = "none",
};

#define CYCLE_MS 4000

static const struct phase {
	enum perfcntr_work_kind kind;
	u32 start_ms;
	u32 end_ms;
} phases[] = {
	{ .kind = PERFCNTR_WORK_DESKTOP, .start_ms = 0, .end_ms = 500 },
	{ .kind = PERFCNTR_WORK_GEOMETRY, .start_ms = 500, .end_ms = 1250 },
	{ .kind = PERFCNTR_WORK_ALU, .start_ms = 1250, .end_ms = 2000 },
	{ .kind = PERFCNTR_WORK_TEXTURE, .start_ms = 2000, .end_ms = 3250 },
	{ .kind = PERFCNTR_WORK_COMPUTE, .start_ms = 3250, .end_ms = CYCLE_MS },
};

_Static_assert(PERFCNTR_NUM_WORK_KINDS <= PERFCNTR_WORKLOAD_MAX_PHASES, "phase_ns is too short");

int perfcntr_workload_init(struct perfcntr_workload *work, const struct perfcntr_chip *chip,
			   const char *name, u64 seed)
{
	for (u32 variant = 0; variant < ARRAY_SIZE(variant_names); variant++) {
		if (strcmp(name, variant_names[variant]) != 0)
			continue;
		*work = (struct perfcntr_workload){
			.chip = chip,
			.rows = perfcntr_rate_rows[chip->gen->number],
			.seed = seed,
			.variant = variant,
		};
		return 0;
	}
	return -EINVAL;
}

/* From 0 to WOBBLE_NS - 1; 0 at the start, so that every count starts there. */
static u64 wobble(u64 stream, u64 index)
{
	u64 x = (stream + index) * 0x9e3779b97f4a7c15ULL;

	x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
	return index ? (x ^ x >> 32) & (WOBBLE_NS - 1) : 0;
}

/*
 * The time spent working in the frames before @frame. Noise is added to this sum, not to each
 * frame, which makes it a closed form. A frame gets from 3/4 to all of its length.
 */
static u64 work_before(u64 stream, u64 frame)
{
	u64 span = frame >> DRIFT_SHIFT, step = frame - (span << DRIFT_SHIFT);
	u64 drift = wobble(~stream, span) * (BIT(DRIFT_SHIFT) - step) +
		    wobble(~stream, span + 1) * step;

	return frame * (FRAME_NS - 2 * WOBBLE_NS) + wobble(stream, frame) + drift;
}

/* How much of a phase's first @ns was its own work. The rest was idle. */
static u64 work_within(u64 stream, u64 ns)
{
	u64 frame = ns >> FRAME_SHIFT;
	u64 before = work_before(stream, frame), after = work_before(stream, frame + 1);

	return before + ((after - before) * (ns & (FRAME_NS - 1)) >> FRAME_SHIFT);
}

static u64 clock_cycles(u64 ns)
{
	u64 seconds = div64_u64(ns, NSEC_PER_SEC), rest = ns - seconds * NSEC_PER_SEC;

	return seconds * PERFCNTR_SIM_FREQ_HZ +
	       div64_u64(rest * PERFCNTR_SIM_FREQ_HZ, NSEC_PER_SEC);
}

static u64 ms_to_ns(u64 ms)
{
	return ms * NSEC_PER_MSEC;
}

void perfcntr_workload_advance(struct perfcntr_workload *work, u64 elapsed_ns)
{
	u64 rounds = div64_u64(elapsed_ns, ms_to_ns(CYCLE_MS));
	u64 position = elapsed_ns - rounds * ms_to_ns(CYCLE_MS);
	u64 idle_ns = elapsed_ns;

	work->clock_cycles = clock_cycles(elapsed_ns);
	if (work->variant == NONE)
		return;

	for (u32 i = 0; i < ARRAY_SIZE(phases); i++) {
		u64 start = ms_to_ns(phases[i].start_ms), end = ms_to_ns(phases[i].end_ms);
		u64 ns = rounds * (end - start) +
			 (position > start ? min(position, end) - start : 0);
		u64 stream = (work->seed * ARRAY_SIZE(phases) + i) * 0x2545f4914f6cdd1dULL;
		enum perfcntr_work_kind kind = phases[i].kind;

		if (kind == PERFCNTR_WORK_TEXTURE && work->variant == TUNED)
			kind = PERFCNTR_WORK_TUNED;
		work->phase_ns[kind] = work_within(stream, ns);
		idle_ns -= work->phase_ns[kind];
	}
	work->phase_ns[PERFCNTR_WORK_IDLE] = idle_ns;
}

static u64 blend(const struct perfcntr_workload *work, const struct perfcntr_rates *rates)
{
	u64 whole = 0, fractions = 0;

	for (u32 kind = 0; kind < PERFCNTR_NUM_WORK_KINDS; kind++) {
		u64 rate = rates->per_ns[kind] * (rates->per_sp ? max(work->chip->num_sp, 1U) : 1);

		whole += mul_u64_u64_shr(work->phase_ns[kind], rate, 32);
		fractions += (u32)(work->phase_ns[kind] * rate);
	}
	return whole + (fractions >> 32);
}

u64 perfcntr_workload_count(const struct perfcntr_workload *work, u32 group, u32 countable)
{
	const struct perfcntr_group_table *groups = work->chip->gen->groups,
					  *table = &groups[group];
	const struct perfcntr_countable *entry = perfcntr_table_countable(table, countable);
	u16 row;

	if (!entry)
		return 0;
	row = work->rows[table->first_counter + (entry - table->countables)];
	if (row != PERFCNTR_CLOCK_ROW)
		return blend(work, &perfcntr_rates[row]);
	if (work->variant == NONE && table->countables != groups[0].countables)
		return 0;
	return work->clock_cycles;
}
