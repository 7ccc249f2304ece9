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

/* Gives a total for each output. They last until the next call. */
const struct total *perfcntr_totals_evaluate(struct perfcntr_totals *totals, struct extent *extent);

#endif
