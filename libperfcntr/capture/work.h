/* SPDX-License-Identifier: MIT */
/* What one submit cost, or the whole GPU between two marks; or the sum of several such. */
#ifndef PERFCNTR_CAPTURE_WORK_H
#define PERFCNTR_CAPTURE_WORK_H

#include "base/containers.h"
#include "bracket.h"
#include "plan/plan.h"

struct work {
	u64 weight; /* submits; without brackets, nanoseconds. 0 for no work at all. */
	u64 busy_ns;
	u64 start_ns, end_ns;
	u32 pass;
	u8 time_status; /* of @busy_ns */
	bool invalid; /* something has a status other than PERFCNTR_MISSING_INPUT */
	u64 start_ticks; /* of one submit, by the GPU's timer */
	size_t num_inputs;
	struct work_cell {
		double value;
		u8 status;
	} cells[]; /* for each input of the plan */
};

/* What the passes of one run count. */
struct work_plan {
	const struct perfcntr_plan *plan;
	struct capture_setup *setup;
	size_t *inputs; /* of each counter of @setup */
	u32 first_pass; /* the plan's number for the setup's pass 0 */
};

static inline bool plan_has_brackets(const struct work_plan *plan)
{
	return plan->setup->generation;
}

/* Free either with free(). */
struct work *perfcntr_work_new(const struct work_plan *plan);
struct work *perfcntr_work_copy(const struct work *work);

/* Empties @work: the counters of this turn's pass become 0, and the other inputs missing. */
void perfcntr_work_clear(struct work *work, const struct work_plan *plan, u32 turn);
void perfcntr_work_add(struct work *sum, const struct work *work);

/* Withholds its counts; or those and its time. */
void perfcntr_work_invalidate_counts(struct work *work, enum perfcntr_status status);
void perfcntr_work_invalidate(struct work *work, enum perfcntr_status status);

/* Fills in all but its start and end from a bracket that is done. */
void perfcntr_work_from_bracket(struct work *work, const struct work_plan *plan, u32 turn,
				const struct bracket_results *results);
void perfcntr_work_from_sample(struct work *work, const struct perfcntr_block *block);

/* One input of the formulas, for work that brackets measured. Its time is the GPU's. */
struct work_cell perfcntr_work_input(const struct work *work,
				     const struct perfcntr_program *program, size_t input);

static inline u64 ticks_to_ns(u32 ticks)
{
	return (u64)ticks * 625 / 12;
}

#endif
