// SPDX-License-Identifier: MIT
#include <string.h>

#include "cells.h"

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

/* Nearly every row of a big file has no quotes, and libcsv would take most of the time. */
static int split_unquoted(struct cells *cells, const struct input *input, char delimiter)
{
	const char *line = input->line;
	size_t length = input->length, count = 0, start = 0;
	uint32_t *ends;

	if (vector_reserve(&cells->text, length + 1 + CELL_PADDING) ||
	    vector_reserve(&cells->ends, length + 1))
		return -1;
	ends = cells->ends.at;
	memcpy(cells->text.at, line, length);
	/* Without a branch, which cells of changing length would defeat. */
	for (size_t i = 0; i < length; i++) {
		ends[count] = i;
		count += line[i] == delimiter;
	}
	ends[count++] = length;
	cells->count = count;
	if (count > MAX_CELLS)
		return finish(cells, input);
	if (vector_reserve(cells, count))
		return -1;
	for (size_t i = 0; i < count; start = ends[i++] + 1) {
		struct cell cell = { cells->text.at + start, ends[i] - start };

		cell.text[cell.length] = '\0';
		cells->at[i] = trimmed(cell);
	}
	return finish(cells, input);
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
	if (!memchr(input->line, '"', input->length))
		return split_unquoted(cells, input, delimiter);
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
	if (memchr(input->line, '"', input->length))
		return read_quoted(cells, input, delimiter) ? -1 : 1;
	return split_unquoted(cells, input, delimiter) ? -1 : 1;
}

void cells_free(struct cells *cells)
{
	if (cells->has_parser)
		csv_free(&cells->parser);
	free(cells->at);
	free(cells->text.at);
	free(cells->ends.at);
}
