// SPDX-License-Identifier: MIT
/* Files that hold results beside counts: how those add up, and what may be computed again. */
#include <math.h>
#include <string.h>

#include "pipeline.h"

#define NUM_PROBES 9
#define STRETCH 1024

/* Evaluates a made-up sample, @stretch times as long. */
static void probe(struct perfcntr_program *program, const bool *levels, unsigned int seed,
		  double stretch, double *outputs)
{
	size_t count = perfcntr_program_num_inputs(program);
	double *inputs = xcalloc(count, sizeof(*inputs));
	uint8_t *status = xcalloc(perfcntr_program_num_outputs(program), sizeof(*status));

	for (size_t i = 0; i < count; i++) {
		inputs[i] = ldexp(rand_r(&seed) % 1000 + 1000, rand_r(&seed) % 20);
		inputs[i] *=
			levels && levels[perfcntr_program_input_column(program, i)] ? 1 : stretch;
	}
	perfcntr_program_eval(program, inputs, NULL, outputs, status);
	free(inputs);
	free(status);
}

/* Units are optional, so the formula itself is asked. */
void find_amounts(struct perfcntr_program *program, const bool *levels, bool *amounts)
{
	size_t count = perfcntr_program_num_outputs(program);
	double *brief = xcalloc(count, sizeof(*brief)), *longer = xcalloc(count, sizeof(*longer));
	int *votes = xcalloc(count, sizeof(*votes));

	for (unsigned int seed = 0; seed < NUM_PROBES; seed++) {
		probe(program, levels, seed, 1, brief);
		probe(program, levels, seed, STRETCH, longer);
		for (size_t m = 0; m < count; m++) {
			double growth = longer[m] / brief[m];

			if (isfinite(growth))
				votes[m] += growth > sqrt(STRETCH) ? 1 : -1;
			amounts[m] = votes[m] > 0;
		}
	}
	free(brief);
	free(longer);
	free(votes);
}

/* A formula that lacks a constant, or counters that are not declared, leaves only its unit. */
static bool is_level(const struct perfcntr_catalog *catalog,
		     const struct perfcntr_metric_info *info, bool guess)
{
	struct perfcntr_program *program;
	bool amount = false;

	if (perfcntr_program_new(catalog, &info->name, 1, NULL, &program))
		return guess || !strcmp(info->unit, "percent") || strstr(info->unit, "Hz") ||
		       strchr(info->unit, '/');
	find_amounts(program, NULL, &amount);
	perfcntr_program_free(program);
	return !amount;
}

static bool stored_metric(const struct source *source, const struct perfcntr_catalog *catalog,
			  size_t column, struct perfcntr_metric_info *info)
{
	int index = perfcntr_catalog_match(catalog, source->columns[column]);

	if (index < 0)
		return false;
	*info = catalog_entry(catalog, index);
	return info->kind == PERFCNTR_METRIC_DERIVED &&
	       !strcmp(info->name, source->columns[column]);
}

int stored_results_settle(struct source *source, struct perfcntr_catalog *catalog)
{
	struct perfcntr_metric_info info;

	for (size_t i = 0; source->levels && i < source->num_columns; i++)
		if (stored_metric(source, catalog, i, &info))
			source->levels[i] = is_level(catalog, &info, source->levels[i]);

	/* The run took each from one pass. Computing it again might join two. */
	for (size_t i = 0; source->hides_passes && i < source->num_columns; i++) {
		if (!stored_metric(source, catalog, i, &info) ||
		    strcmp(info.file, PERFCNTR_BUILT_IN) != 0)
			continue;
		info.kind = PERFCNTR_METRIC_COUNTER;
		info.formula = "";
		if (perfcntr_catalog_define(catalog, &info))
			return fail_library();
	}
	return 0;
}

bool may_join_passes(const struct source *source, const struct perfcntr_program *program,
		     size_t output)
{
	const size_t *inputs;
	size_t count = perfcntr_program_needs(program, output, &inputs), measured = 0;

	for (size_t i = 0; i < count; i++)
		measured +=
			strcmp(perfcntr_program_input_name(program, inputs[i]), PERFCNTR_TIME) != 0;
	return source->hides_passes && measured > 1;
}
