/* SPDX-License-Identifier: MIT */
/*
 * ROCm's long results have a line for each counter, and each repeats some 200 bytes about its
 * dispatch. A line that differs from the last row only in the counter's name and value need not be
 * split into cells.
 */
#ifndef READ_ROCM_REPEAT_H
#define READ_ROCM_REPEAT_H

#include "table.h"

/* A zeroed one matches no line. */
struct model_row {
	VECTOR(char) line;
	size_t head, tail; /* the bytes before the name and after the value; 0 if there is no row */
};

/* The counter of a line. Its name has no NUL, and lasts until the next line is read. */
struct repeat {
	const char *name;
	size_t length;
	double value;
};

/* As table_next(), and makes the row the model if @value is the column right after @name. */
int model_read(struct model_row *model, struct table *table, int name, int value);

/* Takes the next line if it repeats the model, and returns 1. Otherwise it leaves that unread. */
int model_read_repeat(const struct model_row *model, struct table *table, struct repeat *repeat);

#endif
