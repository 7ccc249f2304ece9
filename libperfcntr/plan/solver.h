/* SPDX-License-Identifier: MIT */
/* Packing demands into passes. The solver knows nothing of GPUs, names or formulas. */
#ifndef PERFCNTR_SOLVER_H
#define PERFCNTR_SOLVER_H

#include "base/containers.h"

#define PERFCNTR_BANK_SLOTS 64

/* Counters that must share a pass, rising. */
struct perfcntr_demand {
	const size_t *counters;
	size_t count;
};

/**
 * struct perfcntr_problem - What is to be packed.
 * @banks: For each counter, the bank of slots that it belongs to.
 * @slots: At [counter * @num_modes + mode], a bit for each slot that can take the counter.
 *
 * In a pass, each bank is in one mode and each counter has a slot to itself. That covers every
 * rule: a reserved or held slot is in no mask, except that of the counter that could share it, and
 * a fixed group of events is a mode.
 */
struct perfcntr_problem {
	size_t num_banks;
	size_t num_modes;
	size_t num_counters;
	size_t num_demands;
	size_t *banks;
	u64 *slots;
	struct perfcntr_demand *demands;
};

/* The demand that does not fit even an empty pass, and where. */
struct perfcntr_misfit {
	size_t demand;
	size_t bank;
};

/* Allocates the arrays, zeroed, for the sizes that are set. Release it even after a failure. */
int perfcntr_problem_alloc(struct perfcntr_problem *problem);
void perfcntr_problem_release(struct perfcntr_problem *problem);

/* The counters of all demands, counted each time. */
size_t perfcntr_problem_size(const struct perfcntr_problem *problem);

/* Gives each demand a pass. Returns how many there are, -ENOMEM, or -E2BIG with no message. */
int perfcntr_solve(const struct perfcntr_problem *problem, unsigned int *passes,
		   struct perfcntr_misfit *misfit);

/*
 * Gives counters of one bank their slots, each in turn the highest that is free. Modes are tried
 * from *@mode on, which receives the one that works.
 */
bool perfcntr_assign_slots(const struct perfcntr_problem *problem, const size_t *counters,
			   size_t count, size_t *mode, u8 *slots);

/* Passes being filled. */
struct perfcntr_packing {
	const struct perfcntr_problem *problem;
	struct bank_state *states; /* for each pass and bank */
	size_t *offsets; /* of each bank's room within a pass; the last is a pass's room */
	size_t *counters;
	size_t *uses; /* for each of @counters, the demands that need it */
	size_t full_bank; /* what stopped the latest add */
	u64 work; /* done so far, in rough tens of nanoseconds */
};

int perfcntr_packing_init(struct perfcntr_packing *packing, const struct perfcntr_problem *problem);
void perfcntr_packing_release(struct perfcntr_packing *packing);
void perfcntr_packing_clear(struct perfcntr_packing *packing, unsigned int num_passes);

/* How many of a demand's counters a pass lacks, or SIZE_MAX if it plainly has no room. */
size_t perfcntr_packing_lacks(struct perfcntr_packing *packing, unsigned int pass, size_t demand);
bool perfcntr_packing_add(struct perfcntr_packing *packing, unsigned int pass, size_t demand);
void perfcntr_packing_remove(struct perfcntr_packing *packing, unsigned int pass, size_t demand);

/* Every slot that a counter can take, in any mode. */
u64 perfcntr_reach(const struct perfcntr_problem *problem, size_t counter);

#endif
