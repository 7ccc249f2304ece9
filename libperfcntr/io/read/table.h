/* SPDX-License-Identifier: MIT */
/* A header of names and rows of numbers, somewhere in a file of delimited text. */
#ifndef READ_TABLE_H
#define READ_TABLE_H

#include "number.h"
#include "read_ahead.h"

/* How far into a file its header, or the sign of its format, is looked for. */
#define LOOKAHEAD_BYTES (1 << 20)
#define LOOKAHEAD_MIN_LINES 16

/* How much of the rows shows what each column holds. */
#define SURVEY_BYTES (256 << 10)

/* What a row may be called that sums up those above it. */
#define SUMMARY_LABELS "sum|sums|subtotal|overall|all|average|avg|mean"

struct lookahead {
	size_t bytes, lines;
};

/* Counts the current line. Returns whether to look at another. */
static inline bool look_further(struct lookahead *seen, const struct input *input, size_t limit)
{
	seen->bytes += input->length + 1;
	return ++seen->lines < LOOKAHEAD_MIN_LINES || seen->bytes < limit;
}

/* As number_parse(), and faster for a count. */
static inline enum cell_kind cell_parse(const struct cell *cell, struct decimal *decimal,
					double *value)
{
	return cell_digits(cell, value) ? CELL_NUMBER :
					  number_parse(cell->text, cell->length, decimal, value);
}

struct layout {
	char delimiter;
	unsigned long header_line;
	bool skips_numbers; /* some line above the header has numbers for cells */
	bool has_rival; /* the line above may be the header, and this one units or a bad row */
};

/* layout.c: finds the table among titles and logs. */
int layout_find(struct input *input, struct layout *layout);

/* A column, and what the first rows have in it. */
struct column {
	char *name; /* may be "" */
	bool has_text, has_numbers;
};

struct table {
	struct input *input;
	struct arena arena;
	struct layout layout;
	struct column *columns;
	size_t width;
	bool is_underlined; /* the line below the header is no row */
	struct split_row row;
	struct cells splitter;
	struct read_ahead *ahead; /* may be set once the last pass has begun */
	struct decimal decimal;
	bool assumed_point; /* nothing showed the decimal mark when a number needed it */
	unsigned long trailer_line; /* where the text below the rows starts, or 0 */
	bool trailer_is_total;
	unsigned int num_repeated_headers; /* above the current row */
	bool noted_trailer, has_rounded_times;
};

/* @decimal is DECIMAL_POINT, DECIMAL_COMMA or 0 if unknown. Close the table even on failure. */
int table_open(struct table *table, struct input *input, unsigned int decimal);
void table_close(struct table *table);

/* Goes to the first row, as input_rewind() does. Call it before the first table_next(). */
int table_rewind(struct table *table, bool last_pass);

/* Reads a row, which then has a cell for each column. Returns 1, or 0 at the end. */
int table_next(struct table *table);

/*
 * Returns the first column that has one of the @names, which are split at '|'; or -1. Case does not
 * matter, and ' ', '-' and '_' are alike.
 */
int table_find(const struct table *table, const char *names);

/* Gives the column that the user named to label the rows, or -1 if @name is NULL. */
int table_find_scope(struct table *table, const char *name, int *column);

/* Whether @name is one of the @names, as for table_find(). */
bool is_one_of(const char *name, const char *names);

static inline bool column_is_text(const struct column *column)
{
	return column->has_text && !column->has_numbers;
}

static inline const char *table_text(const struct table *table, int column)
{
	return column < 0 ? "" : table->row.at[column].text;
}

/* These return 1, or 0 if the value or the column is absent. */
int table_number(struct table *table, int column, double *value);
int table_integer(struct table *table, int column, uint64_t *value);
int table_timestamp(struct table *table, int column, uint64_t *ns); /* absent if it is rounded */

/* Reads the cell that numbers a tool's rows, which a row of units or dashes lacks. */
int table_row_number(struct table *table, int column, uint64_t *number);

#endif
