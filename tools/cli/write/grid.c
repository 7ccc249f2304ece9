// SPDX-License-Identifier: MIT
#include "write.h"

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
	struct grid *grid = xcalloc(1, sizeof(*grid) + num_columns * sizeof(*grid->columns));

	grid->num_columns = num_columns;
	return grid;
}

/* A column is aligned to the left until any of its cells asks for something else. */
void grid_add(struct grid *grid, const char *text, enum align align)
{
	struct column *column = &grid->columns[grid->next];
	size_t start = grid->texts.length;
	struct cell cell = { .width = put_terminal_text(&grid->texts, text) };

	cell.length = grid->texts.length - start;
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
	grid->texts.length = 0;
	grid->cells.length = 0;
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
			memset(buffer_reserve(out, spaces), ' ', spaces);
			out->length += spaces;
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
	const struct cell *cells = (const struct cell *)grid->cells.data;
	size_t count = grid->cells.length / sizeof(*cells);
	const char *text = grid->texts.data;

	for (size_t i = 0; i + grid->num_columns <= count; i += grid->num_columns)
		text = print_row(grid, cells + i, text, out);
	grid_clear(grid);
}

void grid_free(struct grid *grid)
{
	if (!grid)
		return;
	free(grid->texts.data);
	free(grid->cells.data);
	free(grid);
}
