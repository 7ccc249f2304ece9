/* SPDX-License-Identifier: MIT */
/* One row of delimited text. A zeroed one is ready for use. */
#ifndef READ_CELLS_H
#define READ_CELLS_H

#include <csv.h>
#include <endian.h>
#include <string.h>

#include "input.h"

#define MAX_CELLS 100000
#define CELL_PADDING 8 /* bytes that may be read from the start of any cell */

struct cell {
	char *text; /* unquoted, trimmed and NUL-terminated */
	size_t length;
};

struct cells {
	struct cell *at; /* a vector */
	size_t count, room;
	size_t used; /* the count without the empty ones at the end */
	VECTOR(char) text;
	VECTOR(uint32_t) ends; /* where each cell ends in the text */
	struct csv_parser parser;
	bool has_parser, row_ended, failed;
};

/* Most cells are a few digits. This reads up to eight at once, with no branch on their number. */
static inline bool cell_digits(const struct cell *cell, double *value)
{
	uint64_t word;

	if (cell->length - 1 >= sizeof(word))
		return false;
	memcpy(&word, cell->text, sizeof(word));
	word = (le64toh(word) ^ 0x3030303030303030) << (8 * (sizeof(word) - cell->length));
	if ((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0)
		return false;
	word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
	word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
	*value = (uint32_t)(word * 10000 + (word >> 32));
	return true;
}

/* Splits the current line, which stays as it is. A quote that is left open ends with it. */
int cells_split(struct cells *cells, const struct input *input, char delimiter);

/* Reads the next row, where a quoted cell may span lines. Returns 1, or 0 at the end. */
int cells_read(struct cells *cells, struct input *input, char delimiter);

void cells_free(struct cells *cells);

#endif
