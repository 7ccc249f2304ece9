/* SPDX-License-Identifier: MIT */
/* What can be said about a long series of values in bounded memory. Zeroed means empty. */
#ifndef WRITE_STATISTICS_H
#define WRITE_STATISTICS_H

#include "base/block.h"
#include "base/containers.h"

struct moments {
	uint64_t count;
	double mean, squares; /* the sum of squared distances from the mean */
};

void moments_add(struct moments *moments, double value);
double moments_deviation(const struct moments *moments); /* NaN below two values */

struct distribution {
	uint64_t count;
	uint64_t faults, partials; /* rows whose value a fault took away, or a part of it */
	long double sum;
	double min, max;
	VECTOR(double) values; /* those that are not in the histogram */
	struct histogram *histogram; /* NULL while they are few */
};

/*
 * @all has one for each of @count metrics. @num_sets such arrays share the room for exact values.
 * Superseded rows are left out, as they are of totals.
 */
int distributions_add(struct distribution *all, size_t count, const struct perfcntr_block *rows,
		      size_t first, size_t num_rows, size_t num_sets);
void distributions_free(struct distribution *all,
			size_t count); /* and the array, if there is one */

int distribution_add(struct distribution *distribution, double value, uint8_t status);

enum statistic {
	STAT_MEAN,
	STAT_MIN,
	STAT_MAX,
	STAT_P50,
	STAT_P95,
	NUM_STATS
};

/* All are NaN if there was no value. Percentiles are exact, or else within 0.1%. */
void distribution_describe(struct distribution *distribution, double statistics[NUM_STATS]);

/* After distribution_describe(). @percent is from 0 to 100. */
double distribution_percentile(const struct distribution *distribution, double percent);

/* Of the rows that should have had a whole value, the share that did not. */
static inline double distribution_marked_share(const struct distribution *distribution)
{
	uint64_t marked = distribution->faults + distribution->partials;

	return marked ? (double)marked / (double)(distribution->count + distribution->faults) : 0;
}

static inline bool distribution_is_exact(const struct distribution *distribution)
{
	return !distribution->histogram;
}

#endif
