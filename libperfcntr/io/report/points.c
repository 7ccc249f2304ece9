// SPDX-License-Identifier: MIT
/* Rows gathered into a bounded number of points, for the charts. */
#include <math.h>

#include "report.h"

/* Over all points: a cell for each series, and one for each input of each output's subtotal. */
#define MAX_CELLS 400000
#define MIN_POINTS 16
#define MAX_POINTS 4096

int points_begin(struct report *report)
{
	const struct perfcntr_query *query = report->sink.query;
	struct points *points = &report->points;
	size_t width = query->outputs.count + 1;

	points->num_series = width;
	for (size_t i = 0; i < query->program->num_outputs; i++)
		width += query->program->outputs[i].num_needs;
	points->max_points = min(max(MAX_CELLS / width, MIN_POINTS), MAX_POINTS) & ~(size_t)1;
	points->rows_per_point = 1;
	points->in_time_order = query->shape.timed;
	if (!arena_array(&report->arena, points->at, points->max_points) ||
	    !arena_array(&report->arena, points->cells, points->max_points * points->num_series))
		return -ENOMEM;
	return 0;
}

static void join_cells(struct cell *to, const struct cell *from)
{
	if (from->count && (!to->count || from->min < to->min))
		to->min = from->min;
	if (from->count && (!to->count || from->max > to->max))
		to->max = from->max;
	to->sum += from->sum;
	to->count += from->count;
	to->statuses |= from->statuses;
}

static void join_points(struct point *to, const struct point *from)
{
	if (!to->rows) {
		*to = *from;
	} else if (from->rows) {
		to->rows += from->rows;
		to->last_row = from->last_row;
		to->end_ns = from->end_ns;
		to->lost += from->lost;
		to->undrained += from->undrained;
		to->scope = to->scope == from->scope ? to->scope : NO_SCOPE;
		to->ends_in_instant = from->ends_in_instant;
	}
}

void points_halve(struct points *points)
{
	size_t width = points->num_series;

	for (size_t p = 1; p < points->max_points; p++) {
		struct cell *cells = points->cells + p * width;

		join_points(&points->at[p / 2], &points->at[p]);
		for (size_t s = 0; s < width; s++)
			join_cells(&points->cells[p / 2 * width + s], &cells[s]);
		points->at[p] = (struct point){ 0 };
		memset(cells, 0, width * sizeof(*cells));
	}
	points->rows_per_point *= 2;
}

static inline void add_value(struct cell *cell, double value, uint8_t status)
{
	bool counts = has_value(status);
	const struct cell one = { value, value, counts ? value : 0, counts, 1U << status };

	join_cells(cell, &one);
}

void points_add(struct report *report, const struct perfcntr_block *rows, size_t i, int scope)
{
	struct points *points = &report->points;
	size_t p = report_point_of(report, points->num_rows), last = points->num_series - 1;
	struct cell *cells = points->cells + p * points->num_series;
	const struct point row = {
		.rows = 1,
		.first_row = rows->row[i],
		.last_row = rows->row[i],
		.start_ns = sample_start_ns(rows, i),
		.end_ns = rows->time_ns[i],
		.lost = rows->lost[i],
		.undrained = is_undrained(rows, i),
		.scope = scope,
		.ends_in_instant = !rows->duration_ns[i],
	};

	if (points->num_rows && row.start_ns < points->at[points->at[p].rows ? p : p - 1].end_ns)
		points->in_time_order = false;
	points->num_rows++;
	join_points(&points->at[p], &row);
	for (size_t m = 0, at = i; m < last; m++, at += rows->capacity)
		add_value(&cells[m], rows->values[at], rows->status[at]);
	add_value(&cells[last], report->lengths->values[i], report->lengths->status[i]);
}

/* [statuses], [statuses, value] or [statuses, mean, min, max]. */
static void put_cell(struct buffer *out, const struct cell *cell)
{
	double mean = cell->sum / (double)cell->count;

	put_char(out, '[');
	put_integer(out, cell->statuses);
	if (cell->count && cell->min == cell->max) {
		put_char(out, ',');
		put_number(out, cell->min, "null");
	} else if (cell->count) {
		put_format(out, ",%.6g,%.7g,%.7g", fmin(fmax(mean, cell->min), cell->max),
			   cell->min, cell->max);
	}
	put_text(out, "],");
}

static void put_point(struct buffer *out, const struct point *point, uint64_t origin_ns)
{
	put_char(out, '[');
	put_element(out, (double)point->first_row);
	put_element(out, (double)point->last_row);
	put_element(out, (double)point->rows);
	put_element(out, (double)(int64_t)(point->start_ns - origin_ns));
	put_element(out, (double)(int64_t)(point->end_ns - origin_ns));
	put_element(out, (double)point->lost);
	put_element(out, (double)point->undrained);
	put_element(out, point->scope);
	put_element(out, point->ends_in_instant);
	close_with(out, "],");
}

void put_points(struct report *report, struct buffer *out)
{
	const struct points *points = &report->points;
	size_t count = num_points(points);

	open_list(out, "points");
	for (size_t p = 0; p < count; p++)
		put_point(out, &points->at[p], report_origin_ns(report));
	close_with(out, "]\n");
	open_list(out, "cells");
	for (size_t s = 0; s < points->num_series; s++) {
		put_char(out, '[');
		for (size_t p = 0; p < count; p++)
			put_cell(out, &points->cells[p * points->num_series + s]);
		close_with(out, "]\n,");
	}
	close_with(out, "]");
}
