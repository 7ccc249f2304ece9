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
size_t grid_width(const struct grid *grid);
void grid_clear(struct grid *grid); /* the cells, not the widths */
void grid_print(struct grid *grid, struct buffer *out); /* and clear */
void grid_free(struct grid *grid);

#endif
