/* SPDX-License-Identifier: MIT */
/* What the library itself needs of totals, beyond the public calls. */
#ifndef METRICS_TOTALS_H
#define METRICS_TOTALS_H

#include "program.h"

#define SEVERAL_PASSES UINT32_MAX

struct total {
	double value;
	double share; /* as in struct perfcntr_row */
	uint32_t pass; /* that measured it, or SEVERAL_PASSES */
	uint8_t status;
	bool withheld; /* it has values, but they do not add up */
};

/* What was added. Samples with the same row number are parts of one row. */
struct extent {
	uint64_t num_samples, num_rows;
	uint64_t duration_ns; /* for a replay, of its first run */
	uint64_t lost;
};

/*
 * Makes empty totals that add up as @model does, in a fraction of its memory. They work only while
 * it lasts, and evaluating any of them replaces the results of the others.
 */
int perfcntr_totals_new_like(const struct perfcntr_totals *model, struct perfcntr_totals **totals);

/* Says that another tool measured the inputs, so two with equal shares may have different gaps. */
void perfcntr_totals_set_foreign(struct perfcntr_totals *totals);

/* Gives a total for each output. They last until the next call. */
const struct total *perfcntr_totals_evaluate(struct perfcntr_totals *totals, struct extent *extent);

/**
 * struct subtotal - One output's part of a longer total. Times are as in struct coverage.
 * @measured: NaN if this part cannot be added to others.
 * @unassigned: Empty cells in a part that measured nothing. They are @missed in a run of one pass,
 *		and otherwise @elsewhere.
 * @status: The worst among what was measured.
 * @fault: The worst among the rest.
 */
struct subtotal {
	double measured, missed, elsewhere, unassigned;
	uint8_t status, fault;
};

/* @inputs receives, for each need of the output, a count's unscaled sum or a level's mean. */
struct subtotal perfcntr_totals_subtotal(const struct perfcntr_totals *totals, size_t index,
					 double *inputs);

#endif
