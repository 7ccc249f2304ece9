/* SPDX-License-Identifier: MIT */
/*
 * Evaluation runs a program's steps on plain doubles, and works out statuses afterwards, only where
 * an input had one or a result is not finite. It does not rely on NaN payloads, which CPUs merge
 * differently.
 */
#ifndef METRICS_EVAL_H
#define METRICS_EVAL_H

#include "program.h"
#include "steps.h"

#define ROW_UNIT 16 /* samples; a row's length is a multiple of this */

/* A percentage is in range within this radius of this centre. */
#define PERCENT_CENTRE 50.0
#define PERCENT_RADIUS (PERCENT_CENTRE + PERCENT_TOLERANCE)

/**
 * struct lanes - The loops of lanes.h, for one width of vector. A row is @count values.
 * @run_step: Run one step over rows. Returns true only if every result is finite.
 * @merge_status: Raise each of @status to that of an input, as input_status_of() gives it.
 * @conclude: conclude() for a row.
 * @check_percentages: check_percentage() for a row.
 * @surely_finite: True only if all of any number of values are finite.
 * @find_invalid: A bit for each of up to 64 values that is not within its radius of PERCENT_CENTRE.
 */
struct lanes {
	bool (*run_step)(const struct fused_step *step, double *const *rows, double *to,
			 size_t count);
	void (*merge_status)(uint8_t *status, const double *input, const uint8_t *input_status,
			     size_t count);
	void (*conclude)(double *values, uint8_t *status, size_t count);
	void (*check_percentages)(double *values, uint8_t *status, size_t count);
	bool (*surely_finite)(const double *values, size_t count);
	uint64_t (*find_invalid)(const double *values, const double *radii, size_t count);
};

/* lanes.c: the widest vectors that this CPU has. */
const struct lanes *perfcntr_choose_lanes(void);

/* eval_sample.c */
int perfcntr_sample_tape_build(struct perfcntr_program *program);

/* One sample's inputs or outputs, @stride apart. */
struct cells {
	double *values;
	uint8_t *status; /* NULL for inputs that are all PERFCNTR_OK */
	size_t stride;
};

/* walk.c: puts the nodes that an output depends on in @program->node_list, rising. */
size_t perfcntr_program_list_nodes(struct perfcntr_program *program, size_t output);

/* Evaluates one output, reading only the inputs that it needs. Returns its status. */
uint8_t perfcntr_walk_output(struct perfcntr_program *program, size_t output, struct cells inputs,
			     double *value);

/* Redoes the outputs that lack an input, if terms may drop out of their sums. */
void perfcntr_drop_missing_terms(struct perfcntr_program *program, struct cells inputs,
				 struct cells outputs);

static inline uint8_t status_in(struct cells inputs, size_t input)
{
	size_t at = input * inputs.stride;

	return input_status_of(inputs.values[at], inputs.status ? inputs.status[at] : PERFCNTR_OK);
}

/* Makes a result agree with the worst @status of its inputs, and returns its own status. */
static inline uint8_t conclude(double *value, uint8_t status)
{
	if (has_value(status) && isfinite(*value))
		return status;
	*value = NAN;
	return has_value(status) ? PERFCNTR_DIVIDE_BY_ZERO : status;
}

static inline void mark_out_of_range(double *value, uint8_t *status)
{
	*value = NAN;
	*status = PERFCNTR_OUT_OF_RANGE;
}

static inline void check_percentage(double *value, uint8_t *status)
{
	if (fabs(*value - PERCENT_CENTRE) > PERCENT_RADIUS)
		mark_out_of_range(value, status);
}

#endif
