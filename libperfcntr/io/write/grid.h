/* SPDX-License-Identifier: MIT */
/* Aligned columns of text, filled row by row. Columns only ever widen. */
#ifndef WRITE_GRID_H
#define WRITE_GRID_H

#include "buffer.h"

enum align {
	ALIGN_LEFT,
	ALIGN_RIGHT,
	ALIGN_ATTACHED, /* left, and touching the column before */
};

struct grid;

struct grid *grid_new(size_t num_columns); /* or NULL */
void grid_add(struct grid *grid, const char *text, enum align align);
void grid_end_row(struct grid *grid);

/* For printable ASCII that is made in place. There is room for NUMBER_MAX bytes. */
char *grid_start_cell(struct grid *grid);
void grid_end_cell(struct grid *grid, const char *end, enum align align);

size_t grid_width(const struct grid *grid);
void grid_clear(struct grid *grid); /* the cells, not the widths */
void grid_print(struct grid *grid, struct buffer *out); /* and clear */

/*
 * Prints a grid that is too wide as several, each after an empty line, and clears it. Each has the
 * first and last columns, and as many of the pairs of columns between them as fit in @width.
 */
void grid_print_folded(struct grid *grid, size_t width, struct buffer *out);
void grid_free(struct grid *grid);

#endif
