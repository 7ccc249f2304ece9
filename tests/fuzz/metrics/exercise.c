// SPDX-License-Identifier: MIT
#include <math.h>

#include "exercise.h"

#define PATH "no/such/folder/file"
#define MAX_OUTPUTS 16
#define NUM_SAMPLES 17 /* the shortest row of the vector loops, and one more */

static const char *const columns[] = {
	"A", "B", "X[0]", "X[1]", "X[3]", "A_ACCUM", "EV", "EV@PMC1", "time",
};

#define NUM_COLUMNS (sizeof(columns) / sizeof(columns[0]))

static void require(bool condition)
{
	if (!condition)
		abort();
}

static struct perfcntr_block *make_inputs(void)
{
	static const double values[] = { 3, 0, -2.5, 1e300, 7, NAN, 1, 64, INFINITY, 5, 0.5 };
	struct perfcntr_block *block;

	require(!perfcntr_block_new(NUM_COLUMNS, NUM_SAMPLES, &block));
	for (size_t i = 0; i < NUM_COLUMNS * NUM_SAMPLES; i++) {
		block->values[i] = values[i % 11];
		block->status[i] = i % 13 ? PERFCNTR_OK : i / 13;
	}
	block->num_samples = NUM_SAMPLES;
	return block;
}

/* Evaluates a block with one program, and its samples one by one with the other. */
static void compare(struct perfcntr_program *program, struct perfcntr_program *twin)
{
	struct perfcntr_block *inputs = make_inputs(), *results;
	uint8_t input_status[NUM_COLUMNS], status[MAX_OUTPUTS];
	double sample[NUM_COLUMNS], outputs[MAX_OUTPUTS];
	struct perfcntr_totals *totals;

	require(!perfcntr_block_new(MAX_OUTPUTS, NUM_SAMPLES, &results));
	require(!perfcntr_program_eval_block(program, inputs, results));
	for (size_t i = 0; i < NUM_SAMPLES; i++) {
		for (size_t j = 0; j < NUM_COLUMNS; j++) {
			sample[j] = inputs->values[j * NUM_SAMPLES + i];
			input_status[j] = inputs->status[j * NUM_SAMPLES + i];
		}
		perfcntr_program_eval(twin, sample, input_status, outputs, status);
		for (size_t j = 0; j < perfcntr_program_num_outputs(twin); j++) {
			double value = results->values[j * NUM_SAMPLES + i];

			require(status[j] == results->status[j * NUM_SAMPLES + i]);
			require(status[j] > PERFCNTR_PARTIAL ?
					isnan(value) && isnan(outputs[j]) :
					isfinite(value) && value == outputs[j]);
		}
	}
	require(!perfcntr_totals_new(program, NULL, &totals));
	require(!perfcntr_totals_add(totals, inputs, 0, NUM_SAMPLES));
	perfcntr_totals_get(totals, outputs, status, NULL);
	for (size_t j = 0; j < perfcntr_program_num_outputs(program); j++)
		require(status[j] > PERFCNTR_PARTIAL ? isnan(outputs[j]) : isfinite(outputs[j]));
	perfcntr_totals_free(totals);
	perfcntr_block_free(inputs);
	perfcntr_block_free(results);
}

void exercise_catalog(const struct perfcntr_catalog *catalog)
{
	struct perfcntr_program_opts opts = { sizeof(opts), columns, NUM_COLUMNS, true };
	struct perfcntr_metric_info info = { .size = sizeof(info) };
	struct perfcntr_program *program = NULL, *twin = NULL;
	struct perfcntr_catalog *copy;
	const char *names[MAX_OUTPUTS];
	size_t count = 0;

	require(!perfcntr_catalog_new(NULL, &copy));
	for (size_t i = 0; i < perfcntr_catalog_count(catalog); i++) {
		require(!perfcntr_catalog_describe(catalog, i, &info));
		require(!perfcntr_catalog_define(copy, &info));
		if (count < MAX_OUTPUTS)
			names[count++] = info.name;
	}
	if (!perfcntr_program_new(catalog, names, count, &opts, &program)) {
		/* A copy does not know which names are broken. */
		require(!perfcntr_program_new(perfcntr_catalog_problem(catalog, 0) ? catalog : copy,
					      names, count, &opts, &twin));
		compare(program, twin);
	}
	perfcntr_program_free(program);
	perfcntr_program_free(twin);
	opts.allow_missing = false;
	if (!perfcntr_program_new(catalog, names, count, &opts, &program))
		perfcntr_program_free(program);
	perfcntr_catalog_free(copy);
}

/* A chip's catalog is slow to make, so only one in eight texts that name SP gets one. */
static void load_on_chip(const char *text, size_t size)
{
	const struct perfcntr_chip *chip;
	struct perfcntr_catalog *catalog;

	if (size % 8 || !memmem(text, size, "SP_", 3))
		return;
	require(!perfcntr_chip_find("a740", &chip));
	require(!perfcntr_catalog_new(chip, &catalog));
	perfcntr_catalog_load_text(catalog, PATH, text, size, NULL);
	perfcntr_catalog_free(catalog);
}

void exercise_file(const char *prefix, const uint8_t *data, size_t size)
{
	struct perfcntr_load_opts opts = { .size = sizeof(opts), .arch = "gfx9" };
	struct perfcntr_catalog *catalog;
	char *text = malloc(strlen(prefix) + size + 1);

	require(text && !perfcntr_catalog_new(NULL, &catalog));
	memcpy(stpcpy(text, prefix), data, size);
	size += strlen(prefix);
	/* Keeps includes from opening any file: the folder does not exist, and no path is absolute. */
	for (char *c = memmem(text, size, "#include", 8); c && c < text + size; c++)
		if (*c == '/' && c[-1] != '<')
			*c = '+';
	if (!perfcntr_catalog_load_text(catalog, PATH, text, size, &opts))
		exercise_catalog(catalog);
	perfcntr_catalog_free(catalog);
	load_on_chip(text, size);
	free(text);
}
