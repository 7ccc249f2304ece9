/* SPDX-License-Identifier: MIT */
/* One row of delimited text. A zeroed one is ready for use. */
#ifndef READ_CELLS_H
#define READ_CELLS_H

#include <csv.h>

#include "base/word.h"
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
	struct csv_parser parser;
	bool has_parser, row_ended, failed;
};

/* Reads 1 to 8 digits at once, with no branch on their number. */
static inline bool read_digits(const char *text, size_t length, uint32_t *value)
{
	uint64_t word = (word_at(text) ^ '0' * EACH_BYTE) << (8 * (sizeof(word) - length));

	if ((word | (word + 6 * EACH_BYTE)) & 0xf0 * EACH_BYTE)
		return false;
	word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
	word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
	*value = word * (10000ULL << 32 | 1) >> 32;
	return true;
}

/* Most cells are counts. This reads those of up to 16 digits. */
static inline bool cell_digits(const struct cell *cell, double *value)
{
	uint32_t high, low;

	if (cell->length - 1 < 8 && read_digits(cell->text, cell->length, &low))
		*value = low;
	else if (cell->length - 9 < 8 && read_digits(cell->text, cell->length - 8, &high) &&
		 read_digits(cell->text + cell->length - 8, 8, &low))
		*value = (double)(high * 100000000LL + low);
	else
		return false;
	return true;
}

/* Splits the current line, which stays as it is. A quote that is left open ends with it. */
int cells_split(struct cells *cells, const struct input *input, char delimiter);

/* Reads the next row, where a quoted cell may span lines. Returns 1, or 0 at the end. */
int cells_read(struct cells *cells, struct input *input, char delimiter);

void cells_free(struct cells *cells);

#endif
