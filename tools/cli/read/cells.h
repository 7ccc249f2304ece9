/* SPDX-License-Identifier: MIT */
/* One row of delimited text. A zeroed one is ready for use. */
#ifndef READ_CELLS_H
#define READ_CELLS_H

#include <csv.h>

#include "input.h"

#define MAX_CELLS 100000

struct cell {
	char *text; /* unquoted, trimmed and NUL-terminated */
	size_t length;
};

struct cells {
	struct cell *items;
	size_t count;
	size_t used; /* the count without the empty ones at the end */

	size_t room;
	char *text;
	size_t text_length, text_room;
	struct csv_parser parser;
	bool has_parser, row_ended;
};

/* Splits the current line, which stays as it is. A quote that is left open ends with it. */
int cells_split(struct cells *cells, const struct input *input, char delimiter);

/* Reads the next row, where a quoted cell may span lines. Returns 1, or 0 at the end. */
int cells_read(struct cells *cells, struct input *input, char delimiter);

void cells_free(struct cells *cells);

#endif
