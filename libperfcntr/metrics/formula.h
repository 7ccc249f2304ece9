/* SPDX-License-Identifier: MIT */
/* Formulas as parsed, and their arithmetic. */
#ifndef METRICS_FORMULA_H
#define METRICS_FORMULA_H

#include <math.h>

#include "base/containers.h"
#include "base/text.h"

#define MAX_FORMULA_LENGTH 65536
#define MAX_NAME_LENGTH 1024
#define MAX_NESTING 100
#define MAX_INSTANCES 65536

/*
 * No operation turns an infinity or a NaN back into a number. A result is therefore finite only if
 * all that led to it was, and evaluation need not track statuses along the way.
 */
enum op {
	/* Leaves of a graph */
	OP_ABSENT,
	OP_NUMBER,
	OP_INPUT,
	/* One operand */
	OP_PARTIAL, /* unchanged, but known to leave something out */
	OP_ABS,
	OP_FLOOR,
	OP_CEIL,
	OP_SQRT,
	OP_CBRT,
	OP_LOG,
	OP_EXP,
	OP_SIN,
	OP_COS,
	OP_TAN,
	OP_ASIN,
	OP_ACOS,
	OP_ATAN,
	/* Two */
	OP_ADD,
	OP_ADD_MEASURED, /* a term that was not measured drops out */
	OP_SUB,
	OP_MUL,
	OP_DIV,
	OP_MOD,
	OP_POW,
	OP_MIN,
	OP_MAX,
	/* Any number; the compiler spells them out */
	OP_MEAN,
	OP_MEDIAN,
	OP_VARIANCE,
};

/* An operation with one operand takes it as both @a and @b. */
double perfcntr_calculate(enum op op, double a, double b);

static inline uint64_t bits_of(double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

enum token_kind {
	TOKEN_NUMBER,
	TOKEN_NAME,
	TOKEN_APPLY, /* @op takes the last @count values */
	TOKEN_REDUCE, /* @op takes each instance of the @count tokens that follow */
	TOKEN_INSTANCES, /* @op takes @name[0] to @name[@count - 1] */
	TOKEN_ACCUMULATE, /* @name, integrated by the hardware every @count cycles */
	TOKEN_DIMENSIONS, /* a value that depends on which instance is in which die or engine */
};

struct token {
	uint8_t kind;
	uint8_t op;
	uint32_t count;
	union {
		double number;
		const char *name;
	};
};

/* In postfix order, so that only nesting, and not length, costs stack. */
struct formula {
	const struct token *tokens;
	size_t count;
};

/* Returns 0, or -EINVAL with a caret under the fault. */
int perfcntr_formula_parse(const char *text, struct arena *arena, struct formula *formula);

/* The length of the number or unquoted name that @text starts with, or 0. */
size_t perfcntr_number_length(const char *text);
size_t perfcntr_name_length(const char *text);

#endif
