/* SPDX-License-Identifier: MIT */
/* A program: a graph, and the tape of steps that evaluates it quickly. */
#ifndef METRICS_PROGRAM_H
#define METRICS_PROGRAM_H

#include "columns.h"
#include "graph.h"

#define NO_INPUT SIZE_MAX

/* Counters are not read at one instant, and healthy chips give 100.06%. */
#define PERCENT_TOLERANCE 1

/* +0, which has no bit set and changes nothing that it is subtracted from; or else NaN. */
#define ZERO_IF_FINITE(x) ((x) - (x))

/* Without the second term, 1/(1/0) would be 0. */
#define DIVIDE(a, b) ((a) / (b)-ZERO_IF_FINITE(b))

/*
 * Name and result, where K is A if that is a constant. Fusing operations saves loads and stores,
 * and rounds no differently.
 */
#define ARITHMETIC_STEPS(X)                        \
	X(COPY, A)                                 \
	X(ADD, A + B)                              \
	X(SUB, A - B)                              \
	X(MUL, (A * B))                            \
	X(DIV, DIVIDE(A, B))                       \
	X(SCALE, (K * B))                          \
	X(ADD_ADD, A + B + C)                      \
	X(ADD_MUL, (A + B) * C)                    \
	X(DIV_MUL, DIVIDE(A, B) * C)               \
	X(SCALE_ADD, (K * B) + C)                  \
	X(SCALE_DIV, DIVIDE((K * B), C))           \
	X(SCALE_DIV_MUL, DIVIDE((K * B), (C * D))) \
	X(SCALE_DIV_ADD, DIVIDE((K * B), C + D))

enum step_kind {
#define X(name, result) STEP_##name,
	ARITHMETIC_STEPS(X)
#undef X
	STEP_CALL, /* perfcntr_calculate(), with the operation in @d */
};

/*
 * Two independent steps of one kind, or the same one twice. Operands are slots: first the outputs,
 * then the inputs, the constants and the temporaries.
 */
struct steps {
	double k[2];
	uint32_t to[2], a[2], b[2], c[2], d[2];
};

/* Steps of one kind, which cost one dispatch. */
struct run {
	const struct steps *first, *end;
	enum step_kind kind;
	bool delivers; /* nothing reads its results, so they go straight to the caller */
};

struct output {
	uint32_t node;
	size_t *needs;
	size_t num_needs;
};

struct perfcntr_program {
	struct arena arena;
	size_t num_inputs, num_outputs;
	const char **input_names;
	size_t *input_columns;
	struct declaration *declarations; /* of the inputs */
	size_t time_input, rows_input; /* or NO_INPUT */
	struct output *outputs;
	uint8_t *least_status; /* of each output, whatever the inputs */

	size_t *percentages; /* the outputs that must lie between 0 and 100 */
	size_t num_percentages;
	struct node *nodes; /* the inputs come first */
	size_t num_nodes;
	bool lenient;

	struct run *runs;
	const struct lanes *lanes;
	size_t num_runs, num_constants, num_slots;

	/* Room to work in. */
	double *slots;
	double *node_values;
	uint8_t *node_status;
	double **rows; /* for blocks: where each slot's values are */
	size_t row_length;
	bool *marked; /* for blocks: the inputs in which some sample has a status */
};

/* The loops of lanes.h, for one width of vector. */
struct lanes {
	bool (*all_finite)(const double *values, size_t count);
	bool (*run_rows)(const struct perfcntr_program *program, size_t count);
};

/**
 * struct program_spec - What perfcntr_program_new() takes, with the columns declared.
 * @with_recomputed: Compile each output a second time, after the last, with stored results
 *		     replaced by their formulas where those are known and their counts on offer.
 */
struct program_spec {
	struct offer offer;
	const char *const *outputs;
	size_t num_outputs;
	bool allow_missing;
	bool with_recomputed;
};

int perfcntr_program_build(const struct perfcntr_catalog *catalog, const struct program_spec *spec,
			   struct perfcntr_program **program);

/* compile.c: adds the outputs to a graph whose inputs are columns, and gives their nodes. */
int perfcntr_compile(const struct columns *columns, const struct program_spec *spec,
		     struct graph *graph, uint32_t *nodes);

/* eval.c: the widest vectors that this CPU has. */
const struct lanes *perfcntr_choose_lanes(void);

/* tape.c */
int perfcntr_tape_build(struct perfcntr_program *program);

static inline bool all_ok(const uint8_t *status, size_t count)
{
	return !count || (!status[0] && !memcmp(status, status + 1, count - 1));
}

/* An input's status, once its value is taken into account. */
static inline uint8_t input_status_of(double value, uint8_t status)
{
	if (status >= NUM_STATUSES || (status <= PERFCNTR_PARTIAL && !isfinite(value)))
		return PERFCNTR_MISSING_INPUT;
	return status;
}

#endif
