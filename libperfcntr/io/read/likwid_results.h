/* SPDX-License-Identifier: MIT */
/*
 * Turns the results that likwid.c has parsed into a sample for each thread. In the spool, each is:
 * - a struct result, and the name of its region;
 * - for each row of its tables, a struct row_columns and a double for each thread;
 * - a struct row_columns that starts with SPOOL_END;
 * - for each thread, a struct runtime and its name.
 */
#ifndef READ_LIKWID_RESULTS_H
#define READ_LIKWID_RESULTS_H

#include "reader.h"

struct result {
	size_t num_threads;
	unsigned long line;
	double hertz;
};

/* The columns of EVENT@COUNTER, COUNTER and EVENT, or -1. Other rows have only the first. */
struct row_columns {
	int both, counter, event;
};

struct runtime {
	double seconds;
	double step; /* what their last digit stands for */
};

struct likwid_results {
	int time, inverse_clock; /* the source's columns */
	bool names_regions; /* in each thread's name */

	struct result result;
	struct spooled_text region, thread;
	VECTOR(double) values; /* those of the wanted columns, for each thread in turn */
	size_t next_thread;
	uint64_t num_results;
	bool noted_coarse_time;
};

/* As a format's next(). */
int likwid_results_next(struct likwid_results *results, struct reader *reader);
void likwid_results_free(struct likwid_results *results);

#endif
