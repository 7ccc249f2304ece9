// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "internal.h"

#define CACHE_LINE 64

const char *perfcntr_status_name(enum perfcntr_status status)
{
	static const char *const names[] = {
		[PERFCNTR_OK] = "ok",
		[PERFCNTR_SCALED] = "scaled",
		[PERFCNTR_PARTIAL] = "partial",
		[PERFCNTR_ASLEEP] = "asleep",
		[PERFCNTR_RESET] = "reset",
		[PERFCNTR_STOLEN] = "stolen",
		[PERFCNTR_LOST] = "lost",
		[PERFCNTR_DIVIDE_BY_ZERO] = "divide_by_zero",
		[PERFCNTR_MISSING_INPUT] = "missing_input",
		[PERFCNTR_OUT_OF_RANGE] = "out_of_range",
	};

	return (size_t)status < ARRAY_SIZE(names) ? names[status] : NULL;
}

/* The evaluator's vectors are faster when they do not straddle cache lines. */
static double *new_values(size_t count)
{
	void *values;

	if (count > SIZE_MAX / sizeof(double) ||
	    posix_memalign(&values, CACHE_LINE, count * sizeof(double)))
		return NULL;
	return memset(values, 0, count * sizeof(double));
}

int perfcntr_block_new(size_t num_columns, size_t capacity, struct perfcntr_block **block)
{
	struct perfcntr_block *made;
	size_t cells;

	if (!capacity || __builtin_mul_overflow(max(num_columns, 1), capacity, &cells))
		return perfcntr_fail(EINVAL, "a block cannot hold %zu samples of %zu columns",
				     capacity, num_columns);
	made = malloc(sizeof(*made));
	if (!made)
		return perfcntr_no_memory();
	*made = (struct perfcntr_block){
		.capacity = capacity,
		.num_columns = num_columns,
		.values = new_values(cells),
		.status = calloc(cells, sizeof(*made->status)),
		.time_ns = calloc(capacity, sizeof(*made->time_ns)),
		.duration_ns = calloc(capacity, sizeof(*made->duration_ns)),
		.lost = calloc(capacity, sizeof(*made->lost)),
		.row = calloc(capacity, sizeof(*made->row)),
		.pass = calloc(capacity, sizeof(*made->pass)),
	};
	if (!made->values || !made->status || !made->time_ns || !made->duration_ns || !made->lost ||
	    !made->row || !made->pass) {
		perfcntr_block_free(made);
		return perfcntr_no_memory();
	}
	*block = made;
	return 0;
}

void perfcntr_block_free(struct perfcntr_block *block)
{
	if (!block)
		return;
	free(block->values);
	free(block->status);
	free(block->time_ns);
	free(block->duration_ns);
	free(block->lost);
	free(block->row);
	free(block->pass);
	free(block);
}
