/* SPDX-License-Identifier: MIT */
/* Samples that are added up into one result: a longer row, or a run's total. */
#ifndef CLI_SUM_H
#define CLI_SUM_H

#include "source.h"

struct sum {
	double *values, *shares; /* for each output, after sum_evaluate() */
	uint8_t *status;
	uint64_t duration_ns, lost;

	const struct perfcntr_program *program;
	struct perfcntr_totals *totals;
	struct addend *addends; /* one for each input */
	struct perfcntr_block *row; /* scopes that ran side by side, as one sample */
	bool *ratios; /* for each output, from find_ratios() */
	bool *refused; /* for each output, whether it has ever lacked a result for want of counts */
};

/* Free it even after a failure. A zeroed one may be freed too. */
int sum_init(struct sum *sum, const struct source *source, struct perfcntr_program *program);
void sum_free(struct sum *sum);

int sum_add(struct sum *sum, const struct perfcntr_block *block, size_t first, size_t count);

/* An output that needs a column which does not add up is PERFCNTR_MISSING_INPUT. */
int sum_evaluate(struct sum *sum);
void sum_clear(struct sum *sum);

#endif
