// SPDX-License-Identifier: MIT
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "cells.h"

#define STRIDE 64 /* bytes whose delimiters are found at once, one for each bit of a word */

typedef unsigned char bytes __attribute__((vector_size(16)));
typedef uint64_t words __attribute__((vector_size(16)));

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline struct cell trimmed(struct cell cell)
{
	while (cell.length && is_blank(cell.text[cell.length - 1]))
		cell.text[--cell.length] = '\0';
	while (is_blank(*cell.text)) {
		cell.text++;
		cell.length--;
	}
	return cell;
}

static int finish(struct cells *cells, const struct input *input)
{
	if (cells->count > MAX_CELLS)
		return input_fail(input, "the row has more than the limit of %d cells", MAX_CELLS);
	cells->used = cells->count;
	while (cells->used && !cells->at[cells->used - 1].length)
		cells->used--;
	return 0;
}

/* Bit i is set if byte i of a comparison's result is. */
static inline uint64_t bits_of(bytes matches)
{
#ifdef __SSE2__
	return _mm_movemask_epi8((__m128i)matches);
#else
	words ones = (words)(matches & 1);

	return le64toh(ones[0]) * 0x0102040810204080 >> 56 |
	       le64toh(ones[1]) * 0x0102040810204080 >> 56 << 8;
#endif
}

/* A bit for each of STRIDE bytes that is @one or @other. */
static inline uint64_t find_bytes(const char *text, unsigned char one, unsigned char other)
{
	uint64_t found = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < STRIDE; i += sizeof(bytes)) {
		bytes some;

		memcpy(&some, text + i, sizeof(some));
		found |= bits_of((bytes)((some == one) | (some == other))) << i;
	}
	return found;
}

/* The bits from each opening quote to its closing one. @num_quotes counts those seen. */
static inline uint64_t between_quotes(uint64_t quotes, size_t *num_quotes)
{
	uint64_t inside = -(uint64_t)(*num_quotes % 2);

	for (; quotes; quotes &= quotes - 1, ++*num_quotes)
		inside ^= -(quotes & -quotes);
	return inside;
}

/* Returns how many quotes it took off. */
static size_t unquote(struct cells *cells)
{
	size_t num_quotes = 0;

	for (struct cell *cell = cells->at; cell < cells->at + cells->count; cell++) {
		if (*cell->text != '"' || cell->length < 2 || cell->text[cell->length - 1] != '"')
			continue;
		*cell = (struct cell){ cell->text + 1, cell->length - 2 };
		cell->text[cell->length] = '\0';
		num_quotes += 2;
	}
	return num_quotes;
}

/*
 * In nearly every row of a big file, any quotes are at the ends of cells, and libcsv would take
 * most of the time. Returns 1 for such a row, and 0 for any other.
 */
static int split_simple(struct cells *cells, const struct input *input, char delimiter)
{
	size_t length = input->length, num_quotes = 0;
	struct cell *cell;
	uint64_t blanks = 0;
	char *text, *start;

	if (vector_reserve(&cells->text, length + STRIDE + CELL_PADDING) ||
	    vector_reserve(cells, min(length, MAX_CELLS) + STRIDE + 1))
		return -1;
	text = start = cells->text.at;
	cell = cells->at;
	memset(mempcpy(text, input->line, length), 0, STRIDE);
	for (char *next = text; next < text + length && cell - cells->at <= MAX_CELLS;
	     next += STRIDE) {
		uint64_t ends = find_bytes(next, delimiter, delimiter);

		blanks |= find_bytes(next, ' ', '\t') & ~ends;
		for (ends &= ~between_quotes(find_bytes(next, '"', '"'), &num_quotes); ends;
		     ends &= ends - 1) {
			char *end = next + __builtin_ctzll(ends);

			*cell++ = (struct cell){ start, end - start };
			*end = '\0';
			start = end + 1;
		}
	}
	*cell++ = (struct cell){ start, text + length - start };
	cells->count = cell - cells->at;
	cells->text.count = length + 1;
	if (num_quotes && unquote(cells) != num_quotes)
		return 0;
	for (size_t i = 0; blanks && i < cells->count; i++)
		cells->at[i] = trimmed(cells->at[i]);
	return finish(cells, input) ?: 1;
}

static void on_cell(void *text, size_t length, void *data)
{
	struct cells *cells = data;

	if (cells->count > MAX_CELLS)
		return;
	if (vector_reserve(&cells->text, cells->text.count + length + 1 + CELL_PADDING) ||
	    vector_push(cells, (struct cell){ .length = length })) {
		cells->failed = true;
		return;
	}
	memcpy(cells->text.at + cells->text.count, length ? text : "", length);
	cells->text.count += length;
	cells->text.at[cells->text.count++] = '\0';
}

static void on_row_end(int terminator, void *data)
{
	struct cells *cells = data;

	cells->row_ended = true;
}

/* By default libcsv takes a tab for padding even where it is the delimiter. */
static int is_padding(unsigned char c)
{
	return c == ' ';
}

static void begin_quoted(struct cells *cells, char delimiter)
{
	if (!cells->has_parser) {
		csv_init(&cells->parser, 0);
		csv_set_space_func(&cells->parser, is_padding);
		csv_set_blk_size(&cells->parser, INPUT_CHUNK);
		cells->has_parser = true;
	}
	csv_set_delim(&cells->parser, delimiter);
	cells->count = 0;
	cells->text.count = 0;
	cells->row_ended = false;
}

static void feed(struct cells *cells, const char *text, size_t length)
{
	if (csv_parse(&cells->parser, text, length, on_cell, on_row_end, cells) != length)
		cells->failed = perfcntr_no_memory();
}

static int end_quoted(struct cells *cells, const struct input *input)
{
	char *next;

	csv_fini(&cells->parser, on_cell, on_row_end, cells);
	if (cells->failed)
		return -1;
	next = cells->text.at;
	for (size_t i = 0; i < cells->count; i++) {
		cells->at[i].text = next;
		next += cells->at[i].length + 1;
		cells->at[i] = trimmed(cells->at[i]);
	}
	return finish(cells, input);
}

int cells_split(struct cells *cells, const struct input *input, char delimiter)
{
	int done = split_simple(cells, input, delimiter);

	if (done)
		return min(done, 0);
	begin_quoted(cells, delimiter);
	feed(cells, input->line, input->length);
	return end_quoted(cells, input);
}

static int read_quoted(struct cells *cells, struct input *input, char delimiter)
{
	unsigned long first_line = input->number;
	size_t total = 0;
	int more = 1;

	begin_quoted(cells, delimiter);
	while (more > 0 && total <= MAX_LINE_BYTES) {
		feed(cells, input->line, input->length);
		feed(cells, "\n", 1);
		if (cells->row_ended || cells->failed)
			return end_quoted(cells, input);
		total += input->length + 1;
		more = input_next(input);
	}
	input->number = first_line;
	return more < 0 ? -1 : input_fail(input, "a quote is not closed; is the file cut short?");
}

int cells_read(struct cells *cells, struct input *input, char delimiter)
{
	int more = input_next(input);

	if (more <= 0)
		return more;
	more = split_simple(cells, input, delimiter);
	if (more)
		return more;
	return read_quoted(cells, input, delimiter) ? -1 : 1;
}

void cells_free(struct cells *cells)
{
	if (cells->has_parser)
		csv_free(&cells->parser);
	free(cells->at);
	free(cells->text.at);
}
