/* SPDX-License-Identifier: MIT */
/* What can be said about a long series of values in bounded memory. Zeroed means empty. */
#ifndef CLI_STATISTICS_H
#define CLI_STATISTICS_H

#include "write/write.h"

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
	struct buffer values; /* all of them while they are few; then NULL */
	uint64_t **octaves; /* then a histogram */
};

/* One for each metric of a report. */
struct distribution *distributions_new(size_t count);
void distributions_add(struct distribution *all, size_t count, const struct perfcntr_block *rows);
void distributions_free(struct distribution *all, size_t count);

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
