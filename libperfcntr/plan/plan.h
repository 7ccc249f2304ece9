/* SPDX-License-Identifier: MIT */
/* What a plan holds. */
#ifndef PERFCNTR_PLAN_H
#define PERFCNTR_PLAN_H

#include "metrics/program.h"
#include "solver.h"

#define PERFCNTR_MIN_SLICE_NS NSEC_PER_MSEC

struct perfcntr_placement {
	char *name;
	char group[24];
	size_t input;
	size_t mode;
	unsigned int slot;
	bool shared;
};

struct perfcntr_pass {
	struct perfcntr_placement *counters; /* by bank, then by input */
	size_t count;
};

struct perfcntr_plan {
	struct perfcntr_device *device; /* NULL for events, like the next two */
	struct perfcntr_program *program;
	char **outputs;
	size_t num_outputs;
	bool leaves_room;
	unsigned int *output_passes;
	struct perfcntr_pass *passes;
	unsigned int num_passes;
};

/* Fills in the name, which the plan frees, and the group. Returns 0 or -ENOMEM. */
typedef int (*perfcntr_label_fn)(const void *context, struct perfcntr_placement *placement);

/* A problem whose counters are a plan's inputs, and whose demands are some of its outputs. */
struct perfcntr_request {
	struct perfcntr_problem problem;
	const size_t *outputs; /* of each demand; NULL if they are all there, in order */
	unsigned int first_pass; /* passes before it are kept */
	perfcntr_label_fn label;
	const void *context;
	struct perfcntr_misfit misfit;
};

int perfcntr_plan_alloc(size_t num_outputs, struct perfcntr_plan **plan);

/* Solves a request into the plan, or leaves that unchanged. Errors are perfcntr_solve()'s. */
int perfcntr_plan_solve(struct perfcntr_plan *plan, struct perfcntr_request *request);

/* Fails unless the plan is for a device and has this pass. */
int perfcntr_plan_check_pass(const struct perfcntr_plan *plan, unsigned int pass);

/* False for the times and the rows, which take no slot. */
static inline bool perfcntr_plan_counts(const struct perfcntr_plan *plan, size_t input)
{
	return !plan->program ||
	       (input != plan->program->time_input && input != plan->program->rows_input &&
		strcmp(plan->program->input_names[input], PERFCNTR_GPU_TIME_NS) != 0);
}

#endif
