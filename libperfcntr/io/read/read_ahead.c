// SPDX-License-Identifier: MIT
#include <math.h>

#include "io/threads.h"
#include "number.h"
#include "read_ahead.h"

/* A little short of two reads, so that the second usually holds the end of the last row too. */
#define PART_BYTES (2 * INPUT_CHUNK - 4096)
#define MIN_PARTS 8
/* A row that would go past either is left to the caller. */
#define MAX_PART_TEXT (2 * PART_BYTES)
#define MAX_PART_CELLS (PART_BYTES / 2)

struct ready_row {
	struct split_row row;
	struct position start, end;
	unsigned long num_lines;
};

/* The rows that start in PART_BYTES of the file. */
struct part {
	off_t offset;
	struct input *input;
	struct cells splitter;
	VECTOR(struct ready_row) rows;
	size_t num_bytes, num_cells, num_numbers;
	char text[MAX_PART_TEXT + CELL_PADDING];
	struct cell cells[MAX_PART_CELLS];
	double numbers[MAX_PART_CELLS];
};

struct read_ahead {
	struct pool pool;
	struct part *parts[POOL_MAX_JOBS];
	char delimiter;
	const int *number_cells;
	size_t num_numbers;

	struct input *input;
	off_t next_offset; /* of the part to queue next */
	const struct ready_row *next, *end; /* in the part that was collected last */
};

/* Gives up on any cell that would need more than the row itself to be understood. */
static void convert_numbers(const struct read_ahead *ahead, struct part *part,
			    struct split_row *row)
{
	double *numbers = part->numbers + part->num_numbers;

	if (ahead->num_numbers > row->count)
		return;
	for (size_t i = 0; i < ahead->num_numbers; i++) {
		const struct cell *cell;

		if ((size_t)ahead->number_cells[i] >= row->count)
			return;
		cell = &part->splitter.at[ahead->number_cells[i]];
		if (cell_digits(cell, &numbers[i]))
			continue;
		row->needs_point |= cell->length != 0;
		if (!cell->length)
			numbers[i] = NAN;
		else if (!float_parse(cell->text, cell->length, &numbers[i]) ||
			 !isfinite(numbers[i]))
			return;
	}
	row->numbers = numbers;
	part->num_numbers += ahead->num_numbers;
}

/* Copies the row that was just split. Returns false if there is no room. */
static bool keep_cells(struct part *part, struct split_row *row)
{
	const struct cells *split = &part->splitter;
	char *text = part->text + part->num_bytes;

	if (part->num_bytes + split->text.count > MAX_PART_TEXT ||
	    part->num_cells + split->count > MAX_PART_CELLS)
		return false;
	*row = (struct split_row){ .at = part->cells + part->num_cells,
				   .count = split->count,
				   .used = split->used };
	memcpy(text, split->text.at, split->text.count);
	for (size_t i = 0; i < row->count; i++)
		row->at[i] = (struct cell){ text + (split->at[i].text - split->text.at),
					    split->at[i].length };
	part->num_bytes += split->text.count;
	part->num_cells += split->count;
	return true;
}

/* Any failure just ends the part. The caller meets it again, and reports it with its line. */
static void read_part(struct pool *pool, size_t job)
{
	const struct read_ahead *ahead = container_of(pool, struct read_ahead, pool);
	struct part *part = ahead->parts[job];
	struct input *input = part->input;

	part->rows.count = part->num_bytes = part->num_cells = part->num_numbers = 0;
	input_seek(input, (struct position){ .offset = part->offset - 1 });
	if (input_next(input) <= 0)
		return;
	while (!vector_reserve(&part->rows, part->rows.count + 1)) {
		struct ready_row *ready = &part->rows.at[part->rows.count];

		ready->start = input_tell(input);
		input->number = 0;
		if (ready->start.offset >= part->offset + PART_BYTES ||
		    cells_read(&part->splitter, input, ahead->delimiter) <= 0 || !input->ended ||
		    !keep_cells(part, &ready->row))
			break;
		convert_numbers(ahead, part, &ready->row);
		ready->end = input_tell(input);
		ready->num_lines = input->number;
		part->rows.count++;
	}
	/* libcsv may have been left inside a cell. */
	cells_free(&part->splitter);
	part->splitter = (struct cells){ 0 };
}

int read_ahead_start(struct input *input, char delimiter, const int *number_cells,
		     size_t num_numbers, struct read_ahead **ahead)
{
	struct read_ahead *made;

	if (!input_can_seek(input) || input->size < MIN_PARTS * PART_BYTES || !pool_spare_cpus())
		return 0;
	made = *ahead = perfcntr_alloc(1, sizeof(*made));
	if (!made)
		return -1;
	made->input = input;
	made->next_offset = input_tell(input).offset;
	made->delimiter = delimiter;
	made->number_cells = number_cells;
	made->num_numbers = num_numbers;
	pool_start(&made->pool, read_part);
	for (size_t i = 0; i < made->pool.num_jobs; i++) {
		made->parts[i] = perfcntr_alloc(1, sizeof(*made->parts[i]));
		if (!made->parts[i])
			return -1;
		made->parts[i]->input = input_open_again(input);
		if (!made->parts[i]->input)
			return -1;
	}
	return 0;
}

/* The part that was collected last is queued again, for a later stretch of the file. */
static bool collect_part(struct read_ahead *ahead)
{
	struct pool *pool = &ahead->pool;
	const struct part *part;

	for (; !pool_is_full(pool) && ahead->next_offset < ahead->input->size; pool_queue(pool)) {
		ahead->parts[pool->next]->offset = ahead->next_offset;
		ahead->next_offset += PART_BYTES;
	}
	if (!pool->num_pending)
		return false;
	part = ahead->parts[pool_collect(pool)];
	ahead->next = ahead->end = part->rows.at;
	if (part->rows.count)
		ahead->end += part->rows.count;
	return true;
}

const struct split_row *read_ahead_next(struct read_ahead *ahead)
{
	struct position wanted = input_tell(ahead->input);
	const struct ready_row *ready;

	while (ahead->next == ahead->end || ahead->next->start.offset < wanted.offset) {
		if (ahead->next != ahead->end)
			ahead->next++;
		else if (!collect_part(ahead))
			return NULL;
	}
	ready = ahead->next;
	if (ready->start.offset != wanted.offset || ready->start.after_cr != wanted.after_cr)
		return NULL;
	input_seek(ahead->input, ready->end);
	ahead->input->number += ready->num_lines;
	ahead->input->ended = true;
	return &ready->row;
}

void read_ahead_free(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	pool_stop(&ahead->pool);
	for (size_t i = 0; i < ahead->pool.num_jobs && ahead->parts[i]; i++) {
		input_close(ahead->parts[i]->input);
		free(ahead->parts[i]->rows.at);
		free(ahead->parts[i]);
	}
	free(ahead);
}
