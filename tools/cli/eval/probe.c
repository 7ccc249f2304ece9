// SPDX-License-Identifier: MIT
/* How a formula behaves over a longer run. Units are optional, so it is tried on made-up samples. */
#include <math.h>
#include <string.h>

#include "pipeline.h"

#define NUM_PROBES 15
#define STRETCH 1024
#define SHRINK 0x1p-64 /* exact, and takes every input below any threshold */

/* A formula may need these although the file lacks them. Any value will do, if it is kept. */
static const char *const device_constants[] = { "MAX_FREQ", "NUM_SP" };

static double made_up(unsigned int *seed)
{
	int mantissa = rand_r(seed) % 1000 + 1000;

	return ldexp(mantissa, rand_r(seed) % 20);
}

static double *evaluate(struct perfcntr_program *program, const double *inputs)
{
	size_t count = perfcntr_program_num_outputs(program);
	double *outputs = xcalloc(count, sizeof(*outputs));
	uint8_t *status = xcalloc(count, sizeof(*status));

	perfcntr_program_eval(program, inputs, NULL, outputs, status);
	free(status);
	return outputs;
}

static double *evaluate_stretched(const struct source *source, struct perfcntr_program *program,
				  unsigned int seed, double stretch)
{
	size_t count = perfcntr_program_num_inputs(program);
	double *inputs = xcalloc(count, sizeof(*inputs)), *outputs;

	for (size_t i = 0; i < count; i++)
		inputs[i] = made_up(&seed) *
			    (is_summed(input_traits(source, program, i)) ? stretch : 1);
	outputs = evaluate(program, inputs);
	free(inputs);
	return outputs;
}

void find_amounts(const struct source *source, struct perfcntr_program *program, bool *amounts)
{
	size_t count = perfcntr_program_num_outputs(program);
	int *votes = xcalloc(count, sizeof(*votes));

	for (unsigned int seed = 0; seed < NUM_PROBES; seed++) {
		double *brief = evaluate_stretched(source, program, seed, 1);
		double *longer = evaluate_stretched(source, program, seed, STRETCH);

		for (size_t m = 0; m < count; m++) {
			double growth = longer[m] / brief[m];

			if (isfinite(growth))
				votes[m] += growth > sqrt(STRETCH) ? 1 : -1;
			amounts[m] = votes[m] > 0;
		}
		free(brief);
		free(longer);
	}
	free(votes);
}

void find_ratios(const struct source *source, struct perfcntr_program *program, bool *ratios)
{
	for (unsigned int seed = 0; seed < NUM_PROBES; seed++) {
		double *large = evaluate_stretched(source, program, seed, 1);
		double *tiny = evaluate_stretched(source, program, seed, SHRINK);

		for (size_t m = 0; m < perfcntr_program_num_outputs(program); m++)
			ratios[m] = (!seed || ratios[m]) && large[m] == tiny[m];
		free(large);
		free(tiny);
	}
}

/* Evaluates @a times one made-up sample plus @b times another, and tells how long that is. */
static double *evaluate_mix(struct perfcntr_program *program, unsigned int seed, double a, double b,
			    double *seconds)
{
	size_t count = perfcntr_program_num_inputs(program);
	double *inputs = xcalloc(count, sizeof(*inputs)), *outputs;

	*seconds = NAN;
	for (size_t i = 0; i < count; i++) {
		double x = made_up(&seed), y = made_up(&seed);
		bool is_constant =
			perfcntr_program_input_column(program, i) < ARRAY_SIZE(device_constants);

		inputs[i] = is_constant ? x : a * x + b * y;
		if (!strcmp(perfcntr_program_input_name(program, i), PERFCNTR_TIME))
			*seconds = inputs[i];
	}
	outputs = evaluate(program, inputs);
	free(inputs);
	return outputs;
}

static bool is_sum(double total, double a, double b)
{
	return fabs(a + b - total) <= 1e-9 * (fabs(a) + fabs(b));
}

/* Sets the bit of each kind that an output does not behave like. */
static void rule_out(struct perfcntr_program *program, unsigned int seed, unsigned int *unlike)
{
	double a_time, b_time, time;
	double *a = evaluate_mix(program, seed, 1, 0, &a_time);
	double *b = evaluate_mix(program, seed, 0, 1, &b_time);
	double *twice = evaluate_mix(program, seed, 2, 0, &time);
	double *both = evaluate_mix(program, seed, 1, 1, &time);

	for (size_t m = 0; m < perfcntr_program_num_outputs(program); m++) {
		if (!is_sum(both[m], a[m], b[m]))
			unlike[m] |= 1U << COLUMN_COUNT;
		if (!is_sum(both[m] * time, a[m] * a_time, b[m] * b_time))
			unlike[m] |= 1U << COLUMN_RATE;
		if (!is_sum(twice[m], a[m], 0))
			unlike[m] |= 1U << COLUMN_LEVEL;
	}
	free(a);
	free(b);
	free(twice);
	free(both);
}

/* Compiles against every counter that there is, whatever a file has. */
static int compile_from_counters(const struct perfcntr_catalog *catalog,
				 const struct strings *names, struct perfcntr_program **program)
{
	struct strings columns = { 0 };
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(device_constants); i++)
		strings_add(&columns, device_constants[i]);
	strings_add(&columns, PERFCNTR_TIME);
	for (size_t i = 0; i < perfcntr_catalog_count(catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(catalog, i);

		if (info.kind == PERFCNTR_METRIC_COUNTER)
			strings_add(&columns, info.name);
	}
	err = compile_for_source(
		&(struct source){ .columns = columns.items, .num_columns = columns.count }, catalog,
		names, true, program);
	free(columns.items);
	return err;
}

void find_kinds(const struct perfcntr_catalog *catalog, const struct strings *names,
		enum column_kind *kinds)
{
	static const enum column_kind candidates[] = { COLUMN_LEVEL, COLUMN_RATE, COLUMN_COUNT };
	unsigned int *unlike = xcalloc(names->count, sizeof(*unlike));
	struct perfcntr_program *program = NULL;
	bool compiled = !compile_from_counters(catalog, names, &program);

	for (unsigned int seed = 0; compiled && seed < NUM_PROBES; seed++)
		rule_out(program, seed, unlike);
	for (size_t m = 0; m < names->count; m++) {
		kinds[m] = COLUMN_UNKNOWN;
		for (size_t i = 0; compiled && i < ARRAY_SIZE(candidates); i++)
			if (!(unlike[m] & 1U << candidates[i]))
				kinds[m] = candidates[i];
	}
	perfcntr_program_free(program);
	free(unlike);
}
