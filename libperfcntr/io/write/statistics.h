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
	long double sum;
	double min, max;
	VECTOR(double) values; /* all of them while they are few; then NULL */
	uint64_t **octaves; /* then a histogram */
};

/* @all has one for each of @count metrics. @num_sets such arrays share the room for exact values. */
int distributions_add(struct distribution *all, size_t count, const struct perfcntr_block *rows,
		      size_t first, size_t num_rows, size_t num_sets);
void distributions_free(struct distribution *all,
			size_t count); /* and the array, if there is one */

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

static inline bool distribution_is_exact(const struct distribution *distribution)
{
	return !distribution->octaves;
}

#endif
