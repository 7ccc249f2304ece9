// SPDX-License-Identifier: MIT
#include <math.h>

#include "statistics.h"

/* Percentiles are exact while each metric's share of this many values lasts. */
#define EXACT_VALUES (1 << 20)
#define MIN_EXACT_VALUES 1024

/* A bin is a double's sign, exponent and first ten bits of mantissa. */
#define NUM_OCTAVES 4096
#define BINS_PER_OCTAVE 1024
#define BIN_SHIFT 42
#define SIGN (1ULL << 63)

/* Values are binned this many at a time. Taking turns with other histograms would miss the cache. */
#define BATCH_VALUES 512

struct histogram {
	uint16_t places[NUM_OCTAVES]; /* in @octaves, from 1; 0 for an octave with no value */
	size_t num_octaves;
	uint64_t octaves[][BINS_PER_OCTAVE];
};

void moments_add(struct moments *moments, double value)
{
	double distance = value - moments->mean;

	moments->mean += distance / (double)++moments->count;
	moments->squares += distance * (value - moments->mean);
}

double moments_deviation(const struct moments *moments)
{
	return moments->count < 2 ? NAN : sqrt(moments->squares / (double)(moments->count - 1));
}

/* Bins are numbered in the order of their values. */
static size_t bin_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return (bits & SIGN ? ~bits : bits | SIGN) >> BIN_SHIFT;
}

/* The edge nearer to zero, which keeps small whole numbers exact. */
static double value_of(size_t bin)
{
	uint64_t key = (uint64_t)bin << BIN_SHIFT;
	uint64_t bits = key & SIGN ? key & ~SIGN : ~key >> BIN_SHIFT << BIN_SHIFT;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static int add_octave(struct distribution *distribution, size_t octave)
{
	struct histogram *grown = distribution->histogram;

	grown = realloc(grown, sizeof(*grown) + (grown->num_octaves + 1) * sizeof(*grown->octaves));
	if (!grown)
		return perfcntr_no_memory();
	memset(grown->octaves[grown->num_octaves], 0, sizeof(*grown->octaves));
	grown->places[octave] = ++grown->num_octaves;
	distribution->histogram = grown;
	return 0;
}

static uint64_t *bins_of(struct histogram *histogram, size_t octave)
{
	return histogram->places[octave] ? histogram->octaves[histogram->places[octave] - 1] : NULL;
}

static int move_to_histogram(struct distribution *distribution)
{
	if (!distribution->histogram)
		distribution->histogram = perfcntr_alloc(1, sizeof(*distribution->histogram));
	if (!distribution->histogram)
		return -ENOMEM;
	for (; distribution->values.count; distribution->values.count--) {
		size_t bin = bin_of(distribution->values.at[distribution->values.count - 1]);
		size_t octave = bin / BINS_PER_OCTAVE;

		if (!distribution->histogram->places[octave] && add_octave(distribution, octave))
			return -ENOMEM;
		bins_of(distribution->histogram, octave)[bin % BINS_PER_OCTAVE]++;
	}
	return 0;
}

static inline int add(struct distribution *distribution, double value, size_t most_exact)
{
	if (distribution->values.count >= (distribution->histogram ? BATCH_VALUES : most_exact) &&
	    move_to_histogram(distribution))
		return -ENOMEM;
	if (vector_push(&distribution->values, value))
		return -ENOMEM;
	if (!distribution->count || value < distribution->min)
		distribution->min = value;
	if (!distribution->count || value > distribution->max)
		distribution->max = value;
	distribution->sum += value;
	distribution->count++;
	return 0;
}

static inline int add_row(struct distribution *distribution, double value, uint8_t status,
			  size_t most_exact)
{
	distribution->partials += status == PERFCNTR_PARTIAL;
	distribution->faults += status >= PERFCNTR_ASLEEP && status <= PERFCNTR_LOST;
	return has_value(status) ? add(distribution, value, most_exact) : 0;
}

int distribution_add(struct distribution *distribution, double value, uint8_t status)
{
	return add_row(distribution, value, status, EXACT_VALUES / 16);
}

int distributions_add(struct distribution *all, size_t count, const struct perfcntr_block *rows,
		      size_t first, size_t num_rows, size_t num_sets)
{
	size_t most_exact = max(EXACT_VALUES / max(count * num_sets, 1), MIN_EXACT_VALUES);

	for (size_t m = 0; m < count; m++) {
		const double *values = &rows->values[m * rows->capacity];
		const uint8_t *status = &rows->status[m * rows->capacity];

		for (size_t i = first; i < first + num_rows; i++)
			if (!(rows->flags[i] & PERFCNTR_SUPERSEDED) &&
			    add_row(&all[m], values[i], status[i], most_exact))
				return -ENOMEM;
	}
	return 0;
}

void distributions_free(struct distribution *all, size_t count)
{
	for (size_t m = 0; all && m < count; m++) {
		free(all[m].histogram);
		free(all[m].values.at);
	}
	free(all);
}

static double value_at(const struct distribution *distribution, uint64_t rank)
{
	if (!distribution->histogram)
		return distribution->values.at[rank];
	for (size_t i = 0; i < NUM_OCTAVES; i++) {
		const uint64_t *bins = bins_of(distribution->histogram, i);

		for (size_t bin = 0; bins && bin < BINS_PER_OCTAVE; rank -= bins[bin++])
			if (rank < bins[bin])
				return fmin(fmax(value_of(i * BINS_PER_OCTAVE + bin),
						 distribution->min),
					    distribution->max);
	}
	return distribution->max;
}

/* Between the two nearest ranks, as NumPy and spreadsheets have it. */
double distribution_percentile(const struct distribution *distribution, double percent)
{
	double hundredths = (double)(distribution->count - 1) * percent, below;
	double weight = fmod(hundredths, 100) / 100;
	uint64_t rank;

	/* Values are left beside a histogram only if memory ran out. */
	if (!distribution->count || (distribution->histogram && distribution->values.count))
		return NAN;
	if (!percent || percent == 100)
		return percent ? distribution->max : distribution->min;
	rank = (uint64_t)(hundredths / 100);
	below = value_at(distribution, rank);
	return weight ? below + (value_at(distribution, rank + 1) - below) * weight : below;
}

static int compare_values(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

void distribution_describe(struct distribution *distribution, double statistics[NUM_STATS])
{
	if (!distribution->count) {
		for (size_t i = 0; i < NUM_STATS; i++)
			statistics[i] = NAN;
		return;
	}
	if (distribution->histogram)
		move_to_histogram(distribution);
	else
		qsort(distribution->values.at, distribution->count, sizeof(double), compare_values);
	statistics[STAT_MEAN] = (double)(distribution->sum / distribution->count);
	statistics[STAT_MIN] = distribution->min;
	statistics[STAT_MAX] = distribution->max;
	statistics[STAT_P50] = distribution_percentile(distribution, 50);
	statistics[STAT_P95] = distribution_percentile(distribution, 95);
}
