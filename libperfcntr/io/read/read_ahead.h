/* SPDX-License-Identifier: MIT */
/*
 * Other threads split the rows of a long table, and convert their numbers. Each starts at some
 * byte of the file, which may be inside a row or a quoted cell. Their work is used only where a
 * row of theirs starts exactly where the table's next one does, so the result is that of one thread.
 */
#ifndef READ_READ_AHEAD_H
#define READ_READ_AHEAD_H

#include "cells.h"

/* In a wider table, most parts would hold no whole row. */
#define READ_AHEAD_MAX_WIDTH 2000

/**
 * struct split_row - A row's cells, which last until the next row is read.
 * @used: The count without the empty ones at the end.
 * @numbers: NULL, or the value of each cell that read_ahead_start() named; NaN for an empty one.
 * @needs_point: Those values are right only if the decimal mark is a point.
 */
struct split_row {
	struct cell *at;
	size_t count, used;
	const double *numbers;
	bool needs_point;
};

struct read_ahead;

/* From where @input is. Leaves *@ahead alone if the input is short, or no CPU is to spare. */
int read_ahead_start(struct input *input, char delimiter, const int *number_cells,
		     size_t num_numbers, struct read_ahead **ahead);

/* Gives the input's next row and moves past it; or returns NULL, for the caller to read it. */
const struct split_row *read_ahead_next(struct read_ahead *ahead);

void read_ahead_free(struct read_ahead *ahead);

#endif
