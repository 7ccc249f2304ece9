/* SPDX-License-Identifier: MIT */
/*
 * The one place where samples are added up. Each output keeps its own sums of its inputs, so memory
 * is fixed however the gaps fall. totals.c takes the samples in, totals_stretch.c adds them to the
 * sums, and totals_results.c evaluates the formulas over those.
 */
#ifndef METRICS_TOTALS_STATE_H
#define METRICS_TOTALS_STATE_H

#include "base/block.h"
#include "eval.h"
#include "totals.h"

/* Keeps what rounding loses, so that a hundred samples of 0.01 s make 1 s. */
struct sum {
	double value, error;
};

/* For an input that is not summed: it has a total only if it came once, or never changed. */
struct history {
	double first;
	bool seen, repeated, changed;
	bool lacks_scopes; /* for any input: only some scopes that ran side by side had it */
};

/* How much of the run measured one output, in nanoseconds. A sample of unknown length counts 1. */
struct coverage {
	double measured;
	double missed; /* through a fault or an empty cell */
	double elsewhere; /* in other passes */
	double counted; /* @measured, less what another tool filled in by scaling */
	double num_timed, num_untimed; /* samples: measured with a length, and missed without one */
	double undecided; /* without a value in @pass, before any value showed that it is ours */
	double undecided_untimed; /* how many of those samples had no length */
	double unit; /* the share of the first sample, which the sums are divided by */
	uint32_t pass;
	uint8_t status; /* the worst among what was measured */
	uint8_t fault;
	bool several_passes;
	bool has_blanks; /* some of @missed is not through a fault */
	bool incomplete; /* a stored row does not say enough to be added to others */
	bool pending; /* while results are being worked out */
};

struct perfcntr_totals {
	struct perfcntr_program *program;
	struct arena shared; /* what perfcntr_totals_new_like() lends: all but the sums */
	bool replayed;
	bool foreign; /* see perfcntr_totals_set_foreign() */
	struct declaration *declarations;
	struct behaviour *behaviours;

	struct extent extent;
	uint64_t row; /* of the last sample */
	uint32_t first_pass, last_pass;
	/* Where each row is replayed: the time in the first pass of this row, and of earlier ones. */
	double row_weight, earlier_weight;
	bool sliced; /* some row has had several samples */
	struct history *histories;
	struct coverage *coverages;
	/* For each output and need; NaN until it is seen. A level's is its mean. */
	struct sum *sums;
	struct perfcntr_block *joined; /* scopes that ran side by side, as one sample */
	unsigned int num_joined;

	/* Room to work in. */
	struct sum *stretch_sums;
	double *inputs, *outputs;
	uint8_t *input_status, *output_status;
	struct total *results;
};

/* totals_stretch.c: adds the first of @count samples and those like it. Returns how many. */
size_t perfcntr_totals_add_stretch(struct perfcntr_totals *totals,
				   const struct perfcntr_block *block, size_t first, size_t count);

/* totals.c: adds the sample that is being joined from scopes, if there is one. */
void perfcntr_totals_add_joined(struct perfcntr_totals *totals);

/* One for each need of an output. */
static inline struct sum *sums_of(const struct perfcntr_totals *totals, size_t index)
{
	return &totals->sums[totals->program->outputs[index].first_need];
}

static inline bool sums_input(const struct perfcntr_totals *totals, size_t input)
{
	return is_summed(totals->declarations[input].quantity);
}

/* A running mean, which leaves a level that never changes exact. */
static inline double blend(double mean, double weight, double value, double added_weight)
{
	return mean + (value - mean) * (added_weight / (weight + added_weight));
}

static inline void remember(struct history *history, double value)
{
	if (isnan(value))
		return;
	history->repeated |= history->seen;
	history->changed |= history->seen && value != history->first;
	if (!history->seen)
		history->first = value;
	history->seen = true;
}

#endif
