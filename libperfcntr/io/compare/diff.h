/* SPDX-License-Identifier: MIT */
/* Two runs, each reduced to a figure for each metric, and the changes between them. */
#ifndef COMPARE_DIFF_H
#define COMPARE_DIFF_H

#include "report/report.h"
#include "write/statistics.h"
#include "write/writer.h"

/* A value that covers less of its run or row says little about it. */
#define LEAST_SHARE 0.5

#define CUT_SHORT "a recording was cut short"

struct figure {
	const struct query_output *output;
	bool computable;
	double total, share;
	double per_run; /* the total, over the number of runs in the file */
	uint8_t status; /* of the total; without one, the worst among the rows */
	uint8_t fault; /* the worst among the rows without a value */
	struct moments rows, rates; /* of each row's value, and of that per second */
	double timed_sum, seconds; /* over the rows that have a value and a duration */
	/* The time of the rows with a value; the part of it that was scaled up, or left out. */
	double weight, estimated, omitted;
	uint64_t num_lacking; /* rows that lack a thread or an instance, whose size is unknown */
	uint64_t num_elsewhere; /* rows of another of LIKWID's groups */
	uint64_t num_other_pass; /* frames or submits that measured another pass */
};

/* side.c: one of the runs. */
struct side {
	struct perfcntr_source *source;
	struct perfcntr_query *query;
	struct report *report; /* the query's, if charts are wanted */
	struct figure *figures; /* for each of the query's outputs */
	uint64_t num_rows, num_timed_rows, duration_ns;
	uint64_t num_runs; /* if the file tells; else 0 */
	double row_ns; /* how long a row lasts, leaving out the last, which may be shorter */
};

int side_measure(struct side *side);
void side_free(struct side *side);

/* Whether row @i lacks an output only because LIKWID was counting another group: no gap. */
bool is_of_another_group(const struct perfcntr_query *query, const struct perfcntr_block *rows,
			 size_t output, size_t i);

/* Whether it can only be given as the mean of its rows. */
static inline bool has_only_mean(const struct figure *figure)
{
	return figure->output->withheld || !figure->output->behaviour.quantity;
}

/* NaN where there is none. */
double figure_value(const struct figure *figure, enum perfcntr_per per);
double figure_spread(const struct figure *figure, enum perfcntr_per per);

/* A metric of either run. */
struct subject {
	bool selected; /* so a threshold without a name applies to it */
	bool named; /* by the user, who so expects a value */
	bool added; /* though neither run shows it; listed only if the first has a value */
	bool hidden; /* measured only for a note, as the clock is */
	/* If the runs defined it differently, the fingerprint that each must now have; else 0. */
	uint64_t definitions[2];
};

struct compared {
	struct perfcntr_change change;
	double shortfall; /* the larger share by which gaps have made an amount too small */
	bool selected;
	bool never_had_value; /* which is no failure, as when both runs divide by zero */
};

struct perfcntr_diff {
	struct perfcntr_diff_opts opts;
	struct arena arena;
	struct side sides[2];
	struct names names;
	VECTOR(struct subject) subjects; /* for each name */
	size_t num_of_first; /* how many of them the first run shows */
	const char *clock; /* the metric that gives the GPU's, or NULL */
	enum perfcntr_per per;
	VECTOR(struct compared) changes;
	struct strings caveats; /* on the whole comparison */
};

/* names.c: what to compare, and by which definitions. Leaves each side with its query. */
int diff_choose(struct perfcntr_diff *diff);

/* What amounts are compared per (second, row, frame or run), going by the kinds of rows. */
enum perfcntr_per diff_default_per(const struct perfcntr_diff *diff);

/* gate.c: sets each change's failure. */
int diff_apply_thresholds(struct perfcntr_diff *diff);

#endif
