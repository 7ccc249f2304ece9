// SPDX-License-Identifier: MIT
#include "grid.h"

#define GAP 2

/* So that one long description does not push every other row's neighbours off the screen. */
#define MAX_PADDED_WIDTH 64

struct cell {
	size_t start; /* in the grid's texts */
	uint32_t length, width;
};

struct column {
	size_t width;
	enum align align;
};

struct grid {
	struct buffer texts;
	VECTOR(struct cell) cells;
	char discarded[NUMBER_MAX]; /* a cell's text, once memory has run out */
	size_t num_columns, next;
	struct column columns[];
};

/* The columns to print: the first, the last, and of the others those from @from up to @to. */
struct fold {
	size_t from, to;
};

struct grid *grid_new(size_t num_columns)
{
	struct grid *grid = perfcntr_alloc(1, sizeof(*grid) + num_columns * sizeof(*grid->columns));

	if (grid)
		grid->num_columns = num_columns;
	return grid;
}

/* A column is aligned to the left until any of its cells asks for something else. */
static inline void add_cell(struct grid *grid, size_t start, size_t width, enum align align)
{
	struct column *column = &grid->columns[grid->next];

	if (vector_push(&grid->cells, (struct cell){ start, grid->texts.count - start, width }))
		grid->texts.failed = true;
	column->width = max(column->width, min(width, MAX_PADDED_WIDTH));
	if (align != ALIGN_LEFT)
		column->align = align;
	if (++grid->next == grid->num_columns)
		grid->next = 0;
}

void grid_add(struct grid *grid, const char *text, enum align align)
{
	size_t start = grid->texts.count;

	add_cell(grid, start, *text ? put_terminal_text(&grid->texts, text) : 0, align);
}

char *grid_start_cell(struct grid *grid)
{
	return buffer_reserve(&grid->texts, NUMBER_MAX) ?: grid->discarded;
}

void grid_end_cell(struct grid *grid, const char *end, enum align align)
{
	size_t start = grid->texts.count;

	if (!grid->texts.failed)
		buffer_advance(&grid->texts, end);
	add_cell(grid, start, grid->texts.count - start, align);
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

static size_t column_after(const struct grid *grid, struct fold fold, size_t column)
{
	if (!column)
		return fold.from;
	return column + 1 == fold.to ? grid->num_columns - 1 : column + 1;
}

static struct fold unfolded(const struct grid *grid)
{
	return (struct fold){ 1, grid->num_columns - 1 };
}

static size_t width_of(const struct grid *grid, struct fold fold)
{
	size_t width = 0;

	for (size_t c = 0; c < grid->num_columns; c = column_after(grid, fold, c))
		width += gap_before(&grid->columns[c], width) + grid->columns[c].width;
	return width;
}

size_t grid_width(const struct grid *grid)
{
	return width_of(grid, unfolded(grid));
}

void grid_clear(struct grid *grid)
{
	grid->texts.count = grid->cells.count = 0;
}

/* @width is the fold's. The line is longer where a cell overflows, or is not ASCII. */
static void print_row(const struct grid *grid, const struct cell *cells, struct fold fold,
		      size_t width, struct buffer *out)
{
	size_t room = width, position = 0;
	char *next, *end;

	for (size_t c = 0; c < grid->num_columns; c = column_after(grid, fold, c))
		room += cells[c].length - min(cells[c].width, grid->columns[c].width);
	next = end = buffer_reserve(out, room + 1);
	if (!next)
		return;
	memset(next, ' ', room);
	for (size_t c = 0; c < grid->num_columns; c = column_after(grid, fold, c)) {
		const struct column *column = &grid->columns[c];
		size_t slack = column->width - min(cells[c].width, column->width);
		size_t before = column->align == ALIGN_RIGHT ? slack : 0;

		next += gap_before(column, position) + before;
		if (cells[c].length)
			next = end =
				mempcpy(next, grid->texts.at + cells[c].start, cells[c].length);
		next += slack - before;
		position += column->width;
	}
	*end++ = '\n';
	buffer_advance(out, end);
}

void grid_print(struct grid *grid, struct buffer *out)
{
	size_t width = grid_width(grid);

	out->failed |= grid->texts.failed;
	for (size_t i = 0; !out->failed && i + grid->num_columns <= grid->cells.count;
	     i += grid->num_columns)
		print_row(grid, &grid->cells.at[i], unfolded(grid), width, out);
	grid_clear(grid);
}

/* Whether a row has a name, but nothing to go with it in this fold. */
static bool is_only_a_name(const struct cell *cells, struct fold fold)
{
	return cells[0].length && cells[fold.from].start == cells[fold.to].start;
}

void grid_print_folded(struct grid *grid, size_t width, struct buffer *out)
{
	size_t last = grid->num_columns - 1;

	out->failed |= grid->texts.failed;
	for (struct fold fold = { 1, 1 }; !out->failed && fold.to < last; fold.from = fold.to) {
		size_t used;

		do
			fold.to += 2;
		while (fold.to < last &&
		       width_of(grid, (struct fold){ fold.from, fold.to + 2 }) <= width);
		used = width_of(grid, fold);
		put_char(out, '\n');
		for (size_t i = 0; i + last < grid->cells.count; i += grid->num_columns)
			if (!is_only_a_name(&grid->cells.at[i], fold))
				print_row(grid, &grid->cells.at[i], fold, used, out);
	}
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
