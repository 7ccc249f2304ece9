/* SPDX-License-Identifier: MIT */
/* The table writer: table.c gathers rows, and layout.c sets them out. */
#ifndef WRITE_TABLE_H
#define WRITE_TABLE_H

#include "grid.h"
#include "writer.h"

#define MAX_HELD 64
#define TALL_COLUMNS 5 /* name, value, unit, bar and remarks */

struct row {
	uint64_t number, duration_ns, lost;
	int64_t end_ns; /* from the start of the first row, which need not be the earliest */
	struct buffer scope_text;
	const char *scope;
	bool undrained;
	double *values, *shares;
	uint8_t *status;
};

struct table {
	struct writer writer;
	struct arena arena;
	size_t width;
	size_t *order; /* counters, then metrics */
	size_t num_counters;
	bool *is_percent;
	struct row held[MAX_HELD]; /* to see how many rows there are, and how wide */
	size_t num_held;
	uint64_t num_rows, start_ns;
	int time_decimals;
	struct grid *tall;
	struct buffer text;
	struct grid *lines; /* if each row is a line */
	size_t heading_width;
	bool started, scaled, partial, unverified;
};

void layout_tall(struct table *table, const struct row *row);
void layout_tall_row(struct table *table, const struct row *row, bool alone); /* with a heading */
void layout_held(struct table *table); /* and let them go */
void layout_legend(struct table *table);

#endif
