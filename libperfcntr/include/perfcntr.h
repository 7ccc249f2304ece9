/* SPDX-License-Identifier: MIT */
/*
 * libperfcntr: Adreno GPU performance counters, and the metrics derived from them.
 *
 * Errors. A function that can fail returns a negative errno value and leaves a message for
 * perfcntr_last_error(). Any that allocates can give -ENOMEM. The library never prints, exits or
 * starts a thread.
 *
 * Structs. Those that open with a size may grow: set it to sizeof() and zero the rest, which means
 * defaults. A pointer to options may be NULL.
 *
 * Ownership. Strings belong to the object they came from. Free an object before those it was made
 * from, unless its constructor says otherwise. Every _free() and _close() accepts NULL.
 *
 * Threads. Chips and devices may be used from any number of threads. Any other object is for one
 * thread at a time, except that several may read it through const pointers. Different objects are
 * independent, even on one device.
 */
#ifndef PERFCNTR_H
#define PERFCNTR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/** perfcntr_version() - The library's release, such as "0.1.0". */
const char *perfcntr_version(void);

/** perfcntr_last_error() - Why this thread's latest failing call failed. May span lines. */
const char *perfcntr_last_error(void);

/**
 * enum perfcntr_status - Whether a value is plainly right, and if not, why.
 * @PERFCNTR_OK: Exact.
 * @PERFCNTR_SCALED: Measured for part of the time, and scaled up to all of it.
 * @PERFCNTR_PARTIAL: Some of what it should cover is left out.
 * @PERFCNTR_ASLEEP: The GPU was powered off.
 * @PERFCNTR_RESET: The counter was cleared.
 * @PERFCNTR_STOLEN: Something else wrote the counter's select.
 * @PERFCNTR_LOST: Counts were not collected.
 * @PERFCNTR_DIVIDE_BY_ZERO: The formula has no finite result.
 * @PERFCNTR_MISSING_INPUT: Something that it needs was not measured.
 *
 * Up to @PERFCNTR_PARTIAL there is a value; after it the value is NaN. Arrays hold it in a byte.
 */
enum perfcntr_status {
	PERFCNTR_OK,
	PERFCNTR_SCALED,
	PERFCNTR_PARTIAL,
	PERFCNTR_ASLEEP,
	PERFCNTR_RESET,
	PERFCNTR_STOLEN,
	PERFCNTR_LOST,
	PERFCNTR_DIVIDE_BY_ZERO,
	PERFCNTR_MISSING_INPUT,
};

/** perfcntr_status_name() - "ok", "scaled", "divide_by_zero" and so on; NULL past the last. */
const char *perfcntr_status_name(enum perfcntr_status status);

/** PERFCNTR_TIME - The input that holds a sample's length in seconds. */
#define PERFCNTR_TIME "time"

/**
 * struct perfcntr_block - Samples by column: what streams, sessions and files deliver.
 * @capacity: Room for this many samples.
 * @num_columns: Values in each sample.
 * @num_samples: Samples filled in.
 * @values: Column c of sample i is at [c * @capacity + i]. Counts are for that sample alone.
 * @status: An enum perfcntr_status for each value.
 * @time_ns: When each sample ended, on CLOCK_BOOTTIME for a device.
 * @duration_ns: How long it lasted; 0 if unknown.
 * @lost: How many samples were dropped before it. It covers their time and their counts too.
 * @row: The reporting interval it belongs to, from 0. Neighbours with the same row are to be
 *	 added up with perfcntr_totals_add().
 * @pass: The pass that measured it. Columns outside that pass are PERFCNTR_MISSING_INPUT.
 *
 * Only perfcntr_block_new() makes one, so members may be added.
 */
struct perfcntr_block {
	size_t capacity;
	size_t num_columns;
	size_t num_samples;
	double *values;
	uint8_t *status;
	uint64_t *time_ns;
	uint64_t *duration_ns;
	uint64_t *lost;
	uint64_t *row;
	uint32_t *pass;
};

/** perfcntr_block_new() - Make an empty, zeroed block. */
int perfcntr_block_new(size_t num_columns, size_t capacity, struct perfcntr_block **block);
void perfcntr_block_free(struct perfcntr_block *block);

#include "perfcntr/chip.h"
#include "perfcntr/device.h"
#include "perfcntr/probe.h"
#include "perfcntr/metrics.h"
#include "perfcntr/events.h"
#include "perfcntr/plan.h"

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
