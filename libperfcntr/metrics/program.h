/* SPDX-License-Identifier: MIT */
/* A program: a graph, and the steps that evaluate it quickly. */
#ifndef METRICS_PROGRAM_H
#define METRICS_PROGRAM_H

#include "columns.h"
#include "graph.h"

#define NO_INPUT SIZE_MAX

/* Counters are not read at one instant, and healthy chips give 100.06%. */
#define PERCENT_TOLERANCE 1

struct output {
	uint32_t node;
	bool is_percentage; /* it must lie between 0 and 100 */
	size_t *needs;
	size_t num_needs;
	size_t first_need; /* its place among those of all outputs */
};

struct perfcntr_program {
	struct arena arena;
	size_t num_inputs, num_outputs;
	const char **input_names;
	size_t *input_columns;
	struct declaration *declarations; /* of the inputs */
	size_t time_input, rows_input; /* or NO_INPUT */
	struct output *outputs;
	size_t num_needs; /* of all outputs */
	uint8_t *least_status; /* of each output, whatever the inputs */

	size_t *percentages; /* the outputs that are */
	size_t num_percentages;
	struct node *nodes; /* the inputs come first */
	size_t num_nodes;
	bool lenient; /* some output has a sum from which terms may drop out */

	struct fused_step *steps; /* each comes after those that it reads */
	size_t num_steps;
	const struct lanes *lanes;

	/* Evaluation writes to these, so a program serves one thread at a time. */
	struct sample_tape *sample_tape;
	struct block_tape *block_tape; /* made for the first block */
	double *node_values;
	uint8_t *node_status;
	uint32_t *node_list;
	bool *node_is_listed;
};

/**
 * struct program_spec - What perfcntr_program_new() takes, with the columns declared.
 * @with_recomputed: Compile each output a second time, after the last, with stored results
 *		     replaced by their formulas where those are known and their counts on offer.
 * @on_missing: Optional. Called for each output that @allow_missing lets through, with the error
 *		that it would have given as the last error.
 * @context: For @on_missing.
 */
struct program_spec {
	struct offer offer;
	const char *const *outputs;
	size_t num_outputs;
	bool allow_missing;
	bool with_recomputed;
	void (*on_missing)(void *context, size_t output);
	void *context;
};

int perfcntr_program_build(const struct perfcntr_catalog *catalog, const struct program_spec *spec,
			   struct perfcntr_program **program);

/* compile.c: adds the outputs to a graph whose inputs are columns, and gives their nodes. */
int perfcntr_compile(const struct columns *columns, const struct program_spec *spec,
		     struct graph *graph, uint32_t *nodes);

/* steps.c */
int perfcntr_program_choose_steps(struct perfcntr_program *program);

static inline bool all_ok(const uint8_t *status, size_t count)
{
	typedef uint64_t words __attribute__((vector_size(16), aligned(1), may_alias));
	const uint8_t *end = status + count;
	words any = { 0 };

	if (count < sizeof(any)) {
		while (status < end && !*status)
			status++;
		return status == end;
	}
	for (; (size_t)(end - status) >= 4 * sizeof(any); status += 4 * sizeof(any)) {
		const words *four = (const words *)status;

		any |= (four[0] | four[1]) | (four[2] | four[3]);
	}
	for (; (size_t)(end - status) > sizeof(any); status += sizeof(any))
		any |= *(const words *)status;
	any |= *(const words *)(end - sizeof(any));
	return !(any[0] | any[1]);
}

/* An input's status, once its value is taken into account. */
static inline uint8_t input_status_of(double value, uint8_t status)
{
	if (status >= NUM_STATUSES || (status <= PERFCNTR_PARTIAL && !isfinite(value)))
		return PERFCNTR_MISSING_INPUT;
	return status;
}

#endif
