// SPDX-License-Identifier: MIT
#include <string.h>

#include "cells.h"

static void reserve_text(struct cells *cells, size_t size)
{
	if (size <= cells->text_room)
		return;
	cells->text_room = 2 * size;
	cells->text = xreallocarray(cells->text, cells->text_room + CELL_PADDING, 1);
	cells->ends = xreallocarray(cells->ends, cells->text_room, sizeof(*cells->ends));
}

static void reserve_cells(struct cells *cells, size_t count)
{
	if (count <= cells->room)
		return;
	cells->room = 2 * count;
	cells->items = xreallocarray(cells->items, cells->room, sizeof(*cells->items));
}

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
	while (cells->used && !cells->items[cells->used - 1].length)
		cells->used--;
	return 0;
}

/* Nearly every row of a big file has no quotes, and libcsv would take most of the time. */
static int split_unquoted(struct cells *cells, const struct input *input, char delimiter)
{
	const char *line = input->line;
	size_t length = input->length, count = 0, start = 0;
	uint32_t *ends;

	reserve_text(cells, length + 1);
	ends = cells->ends;
	memcpy(cells->text, line, length);
	/* Without a branch, which cells of changing length would defeat. */
	for (size_t i = 0; i < length; i++) {
		ends[count] = i;
		count += line[i] == delimiter;
	}
	ends[count++] = length;
	cells->count = count;
	if (count > MAX_CELLS)
		return finish(cells, input);
	reserve_cells(cells, count);
	for (size_t i = 0; i < count; start = ends[i++] + 1) {
		struct cell cell = { cells->text + start, ends[i] - start };

		cell.text[cell.length] = '\0';
		cells->items[i] = trimmed(cell);
	}
	return finish(cells, input);
}

static void on_cell(void *text, size_t length, void *data)
{
	struct cells *cells = data;

	if (cells->count > MAX_CELLS)
		return;
	reserve_text(cells, cells->text_length + length + 1);
	memcpy(cells->text + cells->text_length, length ? text : "", length);
	cells->text_length += length;
	cells->text[cells->text_length++] = '\0';
	reserve_cells(cells, cells->count + 1);
	cells->items[cells->count++].length = length;
}

static void on_row_end(int terminator, void *data)
{
	struct cells *cells = data;

	cells->row_ended = true;
}

/* By default libcsv takes a tab for padding even where it is the delimiter. */
static int is_space(unsigned char c)
{
	return c == ' ';
}

static void begin_quoted(struct cells *cells, char delimiter)
{
	if (!cells->has_parser) {
		csv_init(&cells->parser, 0);
		csv_set_space_func(&cells->parser, is_space);
		csv_set_blk_size(&cells->parser, INPUT_CHUNK);
		cells->has_parser = true;
	}
	csv_set_delim(&cells->parser, delimiter);
	cells->count = 0;
	cells->text_length = 0;
	cells->row_ended = false;
}

static void feed(struct cells *cells, const char *text, size_t length)
{
	if (csv_parse(&cells->parser, text, length, on_cell, on_row_end, cells) != length)
		exit(fail("out of memory"));
}

static int end_quoted(struct cells *cells, const struct input *input)
{
	char *next;

	csv_fini(&cells->parser, on_cell, on_row_end, cells);
	next = cells->text;
	for (size_t i = 0; i < cells->count; i++) {
		cells->items[i].text = next;
		next += cells->items[i].length + 1;
		cells->items[i] = trimmed(cells->items[i]);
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
		if (cells->row_ended)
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
	free(cells->items);
	free(cells->text);
	free(cells->ends);
}
