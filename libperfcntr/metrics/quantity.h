/* SPDX-License-Identifier: MIT */
/* A column's quantity says whether its total is a sum or a mean. It is declared, never guessed. */
#ifndef METRICS_QUANTITY_H
#define METRICS_QUANTITY_H

#include "base/internal.h"

enum quantity {
	QUANTITY_UNDECLARED, /* no total */
	QUANTITY_COUNT, /* of events: the sum. A value below 0 or near 2^64 has wrapped. */
	QUANTITY_AMOUNT, /* a result that is a sum of counts, such as bytes read: the sum */
	QUANTITY_RATE, /* an amount per second: the mean, weighted by time */
	QUANTITY_LEVEL, /* such as a clock rate: likewise */
	QUANTITY_RATIO, /* stored without its counts: its value, if that never changes */
	QUANTITY_SETTING, /* such as a workgroup's size: likewise */
	QUANTITY_OTHER, /* any other result: no total */
};

/* A column whose pass is unknown gets one of its own, from this number on. */
#define FIRST_UNKNOWN_PASS (1U << 31)

/**
 * struct declaration - What is known about a column.
 * @quantity: An enum quantity.
 * @shared: Scopes that ran side by side have the same value, which counts once.
 * @counts_rows: It is PERFCNTR_ROWS, and not a column of that name.
 * @from_perfcntr: perfcntr saved it, and so @definition is all that can be known of its formula.
 * @stored: It is shown as it is, even if its formula could be computed.
 * @recomputable: That formula is the catalog's, and so may give the total from the counts.
 * @pass: In rows that join several passes, from 1. Columns whose passes differ are from different
 *	  stretches of time, and no formula may use both. 0 goes with any.
 * @groups: A group_bit() for each of LIKWID's groups that has it; 0 if any row may.
 * @definition: Of a stored result, from perfcntr_catalog_fingerprint(); 0 if unknown.
 * @unit: A hash of the unit that another tool's file states for it; 0 if the format has none.
 * @refusal: Why no formula may use it, to follow "which"; or NULL.
 * @hint: What would settle that.
 */
struct declaration {
	uint8_t quantity;
	bool shared, counts_rows, from_perfcntr, stored, recomputable;
	uint32_t pass;
	uint64_t groups;
	uint64_t definition, unit;
	const char *refusal;
	enum perfcntr_hint hint;
};

/**
 * struct behaviour - How a formula's value changes with the length of the run.
 * @quantity: What its results are, once they are stored without their inputs.
 * @has_total: It is an amount or a ratio, so that its value over summed inputs means the same.
 * @grows: It is an amount: twice the work gives twice the value.
 * @needs_steady_levels: It uses a level in a way that is right for the mean only if that is its
 *			 one value. cycles/clock does; clock*time does not.
 * @shared: As for a column.
 */
struct behaviour {
	uint8_t quantity;
	bool has_total, grows, needs_steady_levels, shared;
};

/* Works out each output's behaviour from a declaration for each input. Returns 0 or -ENOMEM. */
int perfcntr_program_analyse(const struct perfcntr_program *program,
			     const struct declaration *inputs, struct behaviour *outputs);

const char *perfcntr_quantity_name(enum quantity quantity); /* NULL past the last */

static inline bool is_summed(enum quantity quantity)
{
	return quantity == QUANTITY_COUNT || quantity == QUANTITY_AMOUNT;
}

static inline bool is_averaged(enum quantity quantity)
{
	return quantity == QUANTITY_RATE || quantity == QUANTITY_LEVEL;
}

#endif
