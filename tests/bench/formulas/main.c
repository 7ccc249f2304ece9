// SPDX-License-Identifier: MIT
/*
 * bench_formulas CHIP|FILE SECTION [COUNTS ROUNDS [PEER.so...]]
 *
 * Times each metric that has arithmetic in it, and prints lines of a name and a figure. COUNTS is
 * "random" or a simulated device. Peers get the same formulas with other metrics written out, and
 * must agree on the results. Without COUNTS, it prints those formulas.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <err.h>
#include <math.h>
#include <perfcntr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "peer.h"

#define MAX_NAMES 512
#define MAX_PEERS 4
#define SAMPLES 256
#define SAMPLE_NS 10000000

static struct perfcntr_catalog *catalog;
static struct perfcntr_program *program;
static struct perfcntr_totals *totals;
static struct perfcntr_block *block, *results;
static const char *source, *section, *columns[MAX_NAMES], *metrics[MAX_NAMES];
static size_t num_columns, num_metrics;
static char *formulas[MAX_NAMES];
static double *samples, variables[MAX_NAMES], outputs[MAX_NAMES];
static uint8_t input_status[MAX_NAMES], output_status[MAX_NAMES];

struct contender {
	const char *name;
	void (*run)(const struct contender *contender);
	size_t samples;
	__typeof__(peer_evaluate) *evaluate;
	double best_ns;
};

static void check(int error)
{
	if (error)
		errx(1, "%s", perfcntr_last_error());
}

static struct perfcntr_catalog *load(void)
{
	struct perfcntr_load_opts opts = { .size = sizeof(opts), .arch = section };
	const struct perfcntr_chip *chip = NULL;
	struct perfcntr_catalog *made;

	if (!*section)
		check(perfcntr_chip_find(source, &chip));
	check(perfcntr_catalog_new(chip, &made));
	if (!chip)
		check(perfcntr_catalog_load(made, source, &opts));
	return made;
}

static struct perfcntr_program *compile(void)
{
	struct perfcntr_program_opts opts = { sizeof(opts), columns, num_columns, false };
	struct perfcntr_program *made;

	check(perfcntr_program_new(catalog, metrics, num_metrics, &opts, &made));
	return made;
}

static void write_out(FILE *out, const char *formula);

static void write_name(FILE *out, const char *name)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) };
	int index = perfcntr_catalog_find(catalog, name);
	size_t column = 0;

	if (index >= 0)
		check(perfcntr_catalog_describe(catalog, index, &info));
	if (info.kind == PERFCNTR_METRIC_CONSTANT) {
		fprintf(out, "%.17g", info.value);
	} else if (info.kind == PERFCNTR_METRIC_DERIVED) {
		write_out(out, info.formula);
	} else {
		while (column < num_columns && strcmp(columns[column], name) != 0)
			column++;
		if (column == num_columns && num_columns < MAX_NAMES)
			columns[num_columns++] = strdup(name);
		fprintf(out, "v%zu", column);
	}
}

/* Each counter has one instance, so reduce(X,sum) is X. */
static void write_out(FILE *out, const char *formula)
{
	fputc('(', out);
	while (*formula) {
		char word[128];
		int length = 0;

		if (sscanf(formula, "reduce(%127[^,],%*[a-z])%n", word, &length) != 1)
			sscanf(formula, "%127[A-Za-z0-9_.]%n", word, &length);
		if (!length)
			fputc(*formula++, out);
		else if (isdigit(*word) || formula[length] == '(')
			fputs(word, out);
		else
			write_name(out, word);
		formula += length;
	}
	fputc(')', out);
}

static void choose_metrics(void)
{
	for (size_t i = 0; i < perfcntr_catalog_count(catalog) && num_metrics < MAX_NAMES; i++) {
		struct perfcntr_metric_info info = { .size = sizeof(info) };
		size_t length, known = num_columns;
		FILE *out;

		check(perfcntr_catalog_describe(catalog, i, &info));
		out = open_memstream(&formulas[num_metrics], &length);
		write_out(out, info.formula);
		fclose(out);
		if (strpbrk(formulas[num_metrics], "+-*/"))
			metrics[num_metrics++] = info.name;
		else
			num_columns = known;
	}
}

/* The simulator repeats itself, so columns that are read in turn belong to the same samples. */
static void simulate_column(const char *device, const char *name, double *values)
{
	struct perfcntr_query_opts opts = { .size = sizeof(opts), .interval_ns = SAMPLE_NS };
	struct perfcntr_source *simulator;
	struct perfcntr_query *query = NULL;
	const struct perfcntr_row *row;

	check(perfcntr_source_open(device, &simulator));
	/* It lacks the bus counters, which stay random. */
	if (perfcntr_catalog_match(perfcntr_source_catalog(simulator), name) >= 0 ||
	    !strcmp(name, PERFCNTR_TIME))
		check(perfcntr_query_new(simulator, name, &opts, &query));
	for (size_t i = 0; query && i < SAMPLES; i++) {
		check(perfcntr_query_read(query, &row, -1) != 1);
		values[i] = row->values[0];
	}
	perfcntr_query_free(query);
	perfcntr_source_close(simulator);
}

static void make_samples(const char *counts)
{
	unsigned short seed[3] = { 1, 2, 3 };

	samples = calloc(SAMPLES, (num_columns + 1) * sizeof(*samples));
	check(perfcntr_block_new(num_columns, SAMPLES, &block));
	check(perfcntr_block_new(num_metrics, SAMPLES, &results));
	for (size_t j = 0; j < num_columns; j++) {
		double *column = &block->values[j * SAMPLES];

		for (size_t i = 0; i < SAMPLES; i++)
			column[i] = 1 + (double)nrand48(seed);
		if (strcmp(counts, "random") != 0)
			simulate_column(counts, columns[j], column);
		for (size_t i = 0; i < SAMPLES; i++)
			samples[i * num_columns + j] = column[i];
	}
	block->num_samples = SAMPLES;
}

static double percent_with_status(enum perfcntr_status status)
{
	size_t count = 0;

	for (size_t i = 0; i < num_metrics * SAMPLES; i++)
		count += results->status[i] == status;
	return 100.0 * (double)count / (double)(num_metrics * SAMPLES);
}

static void run_samples(const struct contender *contender)
{
	for (size_t i = 0; i < SAMPLES; i++)
		perfcntr_program_eval(program, &samples[i * num_columns], input_status, outputs,
				      output_status);
}

static void run_block(const struct contender *contender)
{
	check(perfcntr_program_eval_block(program, block, results));
}

/* What any evaluator of blocks must do: fetch each input, and write each result. */
static void run_memory(const struct contender *contender)
{
	static double row[SAMPLES];
	void *(*volatile copy)(void *, const void *, size_t) = memcpy;

	for (size_t i = 0; i < num_columns; i++)
		copy(row, &block->values[i * SAMPLES], sizeof(row));
	for (size_t i = 0; i < num_metrics; i++)
		copy(&results->values[i * SAMPLES], row, sizeof(row));
}

static void run_totals(const struct contender *contender)
{
	perfcntr_totals_clear(totals);
	check(perfcntr_totals_add(totals, block, 0, SAMPLES));
	perfcntr_totals_get(totals, outputs, output_status, NULL);
}

static void run_load(const struct contender *contender)
{
	perfcntr_catalog_free(load());
}

static void run_compile(const struct contender *contender)
{
	perfcntr_program_free(compile());
}

static void run_peer(const struct contender *contender)
{
	for (size_t i = 0; i < SAMPLES; i++) {
		memcpy(variables, &samples[i * num_columns], num_columns * sizeof(*samples));
		contender->evaluate(outputs);
	}
}

static void check_last_sample(const struct contender *contender)
{
	run_block(NULL);
	contender->run(contender);
	for (size_t i = 0; i < num_metrics; i++) {
		double ours = results->values[i * SAMPLES + SAMPLES - 1];

		/* Peers have no statuses. */
		if (results->status[i * SAMPLES + SAMPLES - 1] != PERFCNTR_OK)
			continue;
		if (!(fabs(outputs[i] - ours) <= 1e-9 * fabs(ours)))
			errx(1, "%s: %s is %g, not %g", contender->name, metrics[i], outputs[i],
			     ours);
	}
}

static struct contender open_peer(const char *path)
{
	struct contender peer = { basename(path), run_peer, SAMPLES, NULL, 0 };
	void *library = dlopen(path, RTLD_NOW);
	__typeof__(peer_compile) *compile_peer;

	if (!library)
		errx(1, "%s", dlerror());
	compile_peer = dlsym(library, "peer_compile");
	peer.evaluate = dlsym(library, "peer_evaluate");
	if (!compile_peer(variables, num_columns, formulas, num_metrics))
		errx(1, "%s cannot compile the formulas", path);
	check_last_sample(&peer);
	return peer;
}

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The first run of a round warms the caches. */
static void time_round(struct contender *contender)
{
	double start, ns;

	contender->run(contender);
	start = now_ns();
	contender->run(contender);
	ns = (now_ns() - start) / (double)contender->samples;
	if (!contender->best_ns || ns < contender->best_ns)
		contender->best_ns = ns;
}

int main(int argc, char **argv)
{
	struct contender contenders[6 + MAX_PEERS] = {
		{ "sample", run_samples, SAMPLES, NULL, 0 },
		{ "block", run_block, SAMPLES, NULL, 0 },
		{ "memory", run_memory, SAMPLES, NULL, 0 },
		{ "totals", run_totals, SAMPLES, NULL, 0 },
		{ "load", run_load, 1, NULL, 0 },
		{ "compile", run_compile, 1, NULL, 0 },
	};
	size_t count = 6;

	if (argc < 3 || argc == 4 || argc > 5 + MAX_PEERS)
		errx(2, "usage: bench_formulas CHIP|FILE SECTION [COUNTS ROUNDS [PEER.so...]]");
	source = argv[1];
	section = argv[2];
	catalog = load();
	choose_metrics();
	for (size_t i = 0; argc == 3 && i < num_metrics; i++)
		puts(formulas[i]);
	if (argc == 3)
		return 0;
	program = compile();
	check(perfcntr_totals_new(program, NULL, &totals));
	make_samples(argv[3]);
	check_last_sample(&contenders[0]);
	for (int i = 5; i < argc; i++)
		contenders[count++] = open_peer(argv[i]);

	for (long round = strtol(argv[4], NULL, 10); round > 0; round--)
		for (size_t i = 0; i < count; i++)
			time_round(&contenders[i]);
	printf("metrics %zu\ninputs %zu\n", num_metrics, num_columns);
	printf("out_of_range %.1f\n", percent_with_status(PERFCNTR_OUT_OF_RANGE));
	printf("divide_by_zero %.1f\n", percent_with_status(PERFCNTR_DIVIDE_BY_ZERO));
	for (size_t i = 0; i < count; i++)
		printf("%s %.1f\n", contenders[i].name, contenders[i].best_ns);
	return 0;
}
