/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the simulated GPU is doing: how often each event has happened by a given time. */
#ifndef PERFCNTR_SIM_WORKLOAD_H
#define PERFCNTR_SIM_WORKLOAD_H

#include "../../registers/tables.h"

#define PERFCNTR_SIM_FREQ_HZ 600000000ULL
#define PERFCNTR_WORKLOAD_MAX_PHASES 8

struct perfcntr_workload {
	const struct perfcntr_chip *chip;
	const u16 *rows; /* for each of the chip's counters, its row of rates */
	u64 seed;
	u64 clock_cycles;
	u64 timer_ticks;
	u32 variant;
	u64 phase_ns[PERFCNTR_WORKLOAD_MAX_PHASES]; /* time spent in each kind of work */
};

/*
 * @name is "scene"; "tuned", the same scene with its texture problem fixed; "dozing", the scene on
 * a GPU that sleeps through the second half of every 4 ms and keeps its counts; or "none", in
 * which only the clocks run. Returns 0, or -EINVAL for another name, and for "dozing" on a6xx.
 */
int perfcntr_workload_init(struct perfcntr_workload *work, const struct perfcntr_chip *chip,
			   const char *name, u64 seed);

/* Moves to @elapsed_ns after the start. The result does not depend on the steps taken. */
void perfcntr_workload_advance(struct perfcntr_workload *work, u64 elapsed_ns);

/* Events so far, never decreasing. 0 for an id that @group, an index, does not have. */
u64 perfcntr_workload_count(const struct perfcntr_workload *work, u32 group, u32 countable);

#endif
