/* SPDX-License-Identifier: MIT */
/* One side of a diff: an input, boiled down to a value and a spread for each metric. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "statistics.h"

/* What an amount is divided by, so that runs of unequal length compare. */
enum basis {
	PER_FRAME,
	PER_SECOND,
	PER_ROW,
	PER_RUN,
	NUM_BASES
};

struct figure {
	char *name, *unit;
	enum perfcntr_better better;
	bool amount; /* grows with the length of the run, as a count does and a ratio does not */
	bool averaged; /* its inputs are gone, so it has no ratio of sums: only a mean of rows */
	bool duration; /* an amount of time, which per second would always be the same */
	double total;
	uint8_t status;
	struct moments rows, rates; /* of each row's value, and of that per second */
	double timed_sum, seconds; /* over the rows that have a value and a duration */
};

struct run {
	struct writer writer;
	struct source *source;
	struct perfcntr_catalog *catalog;
	struct strings outputs; /* what eval would show */
	struct figure *figures;
	size_t num_figures;
	uint64_t num_rows, duration_ns;
};

int run_open(struct run *run, const char *path, const struct read_opts *read_opts,
	     const struct options *options);
int run_measure(struct run *run, const struct strings *names); /* gives a figure for each */
bool run_can_compute(const struct run *run, const char *name);
int run_close(struct run *run);

/* NaN where there is none. */
double figure_value(const struct figure *figure, enum basis basis);
double figure_spread(const struct figure *figure, enum basis basis);

#endif
