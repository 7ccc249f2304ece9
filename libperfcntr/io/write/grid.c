// SPDX-License-Identifier: MIT
#include "grid.h"

#define GAP 2

/* So that one long description does not push every other row's neighbours off the screen. */
#define MAX_PADDED_WIDTH 64

struct cell {
	size_t length, width;
};

struct column {
	size_t width;
	enum align align;
};

struct grid {
	struct buffer texts, cells;
	size_t num_columns, next;
	struct column columns[];
};

struct grid *grid_new(size_t num_columns)
{
	struct grid *grid = perfcntr_alloc(1, sizeof(*grid) + num_columns * sizeof(*grid->columns));

	if (grid)
		grid->num_columns = num_columns;
	return grid;
}

/* A column is aligned to the left until any of its cells asks for something else. */
void grid_add(struct grid *grid, const char *text, enum align align)
{
	struct column *column = &grid->columns[grid->next];
	size_t start = grid->texts.count;
	struct cell cell = { .width = put_terminal_text(&grid->texts, text) };

	cell.length = grid->texts.count - start;
	put_bytes(&grid->cells, &cell, sizeof(cell));
	if (cell.width > column->width)
		column->width = cell.width < MAX_PADDED_WIDTH ? cell.width : MAX_PADDED_WIDTH;
	if (align != ALIGN_LEFT)
		column->align = align;
	grid->next = (grid->next + 1) % grid->num_columns;
}

void grid_end_row(struct grid *grid)
{
	while (grid->next)
		grid_add(grid, "", ALIGN_LEFT);
}

static size_t gap_before(const struct column *column, size_t position)
{
	return position && column->width && column->align != ALIGN_ATTACHED ? GAP : 0;
}

size_t grid_width(const struct grid *grid)
{
	size_t width = 0;

	for (size_t c = 0; c < grid->num_columns; c++)
		width += gap_before(&grid->columns[c], width) + grid->columns[c].width;
	return width;
}

void grid_clear(struct grid *grid)
{
	grid->texts.count = 0;
	grid->cells.count = 0;
}

static void put_spaces(struct buffer *out, size_t count)
{
	char *next = buffer_reserve(out, count);

	if (next)
		buffer_advance(out, (char *)memset(next, ' ', count) + count);
}

static const char *print_row(const struct grid *grid, const struct cell *cells, const char *text,
			     struct buffer *out)
{
	size_t position = 0, spaces = 0;

	for (size_t c = 0; c < grid->num_columns; c++) {
		const struct column *column = &grid->columns[c];
		size_t slack = column->width > cells[c].width ? column->width - cells[c].width : 0;

		spaces += gap_before(column, position) + (column->align == ALIGN_RIGHT ? slack : 0);
		if (cells[c].length) {
			put_spaces(out, spaces);
			put_bytes(out, text, cells[c].length);
			text += cells[c].length;
			spaces = 0;
		}
		spaces += column->align == ALIGN_RIGHT ? 0 : slack;
		position += column->width;
	}
	put_char(out, '\n');
	return text;
}

void grid_print(struct grid *grid, struct buffer *out)
{
	const struct cell *cells = (const struct cell *)grid->cells.at;
	size_t count = grid->cells.count / sizeof(*cells);
	const char *text = grid->texts.at;

	out->failed |= grid->texts.failed || grid->cells.failed;
	for (size_t i = 0; !out->failed && i + grid->num_columns <= count; i += grid->num_columns)
		text = print_row(grid, cells + i, text, out);
	grid_clear(grid);
}

void grid_free(struct grid *grid)
{
	if (!grid)
		return;
	free(grid->texts.at);
	free(grid->cells.at);
	free(grid);
}
