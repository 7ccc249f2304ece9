/* SPDX-License-Identifier: MIT */
/* The one place where two readings become a sample. A timer drives it, or marks do. */
#ifndef PERFCNTR_METER_H
#define PERFCNTR_METER_H

#include "base/block.h"
#include "kernel/uapi/perfcntr.h"
#include "plan/plan.h"

/* Some counters at one moment. */
struct snapshot {
	uint64_t time_ns;
	struct perfcntr_reading *readings;
};

/* Appends what @count counters counted between two snapshots. Returns the sample's index. */
size_t perfcntr_subtract(const struct snapshot *from, const struct snapshot *to, size_t count,
			 struct perfcntr_block *block);

/* Fills in a plan's time and rows, and marks its other inputs as missing. Set the durations first. */
void perfcntr_blank_inputs(const struct perfcntr_plan *plan, struct perfcntr_block *block,
			   size_t first, size_t count);

/* Holds one pass of a plan. A pass may have no counters, and then only time passes. */
struct perfcntr_meter {
	const struct perfcntr_plan *plan;
	unsigned int pass;
	bool reserved; /* otherwise its counts are PERFCNTR_LOST */
	struct perfcntr_counters *counters;

	/* Where the lap began. As on a stopwatch, a lap runs from one reading to the next. */
	uint64_t lap_ns;
	struct perfcntr_reading lap[PERFCNTR_IOC_MAX_COUNTERS];
};

/* Releases any pass that it holds, and reserves another. */
int perfcntr_meter_open(struct perfcntr_meter *meter, const struct perfcntr_plan *plan,
			unsigned int pass);
void perfcntr_meter_close(struct perfcntr_meter *meter);

static inline size_t perfcntr_meter_count(const struct perfcntr_meter *meter)
{
	return meter->plan->passes[meter->pass].count;
}

/* After a failure the readings are PERFCNTR_LOST, as perfcntr_meter_lose() leaves them. */
int perfcntr_meter_read(struct perfcntr_meter *meter, struct snapshot *snapshot);
void perfcntr_meter_lose(const struct perfcntr_meter *meter, struct snapshot *snapshot);

/* Appends a sample of the plan's inputs, and returns its index. */
size_t perfcntr_meter_sample(const struct perfcntr_meter *meter, const struct snapshot *from,
			     const struct snapshot *to, struct perfcntr_block *block);

/* Begins a lap in @pass. If another user has taken its slots, the lap is lost. */
int perfcntr_meter_begin(struct perfcntr_meter *meter, unsigned int pass);

/* Appends the lap as a sample, and begins the next with the very same reading. */
int perfcntr_meter_lap(struct perfcntr_meter *meter, struct perfcntr_block *block);

/* On a virtual clock, the time from one mark to the next. */
#define VIRTUAL_FRAME_NS (NSEC_PER_SEC / 60)

/*
 * A virtual clock does not move while a program works. If it still stands at @start_ns, this moves
 * it on by @length_ns, so that the work has counts. It does nothing to a real clock.
 */
void perfcntr_pass_virtual_time(struct perfcntr_device *device, u64 start_ns, u64 length_ns);

/* The pass that opens a cycle of all of them. It varies, or one could fall in step with the frames. */
static inline unsigned int perfcntr_opening_pass(u64 cycle, unsigned int num_passes)
{
	return (u32)((cycle * 0x9e3779b97f4a7c15ULL) >> 40) % num_passes;
}

#endif
