// SPDX-License-Identifier: MIT
/*
 * The data of the HTML report, which page.js draws. Rows are gathered into a bounded number of
 * points. Each keeps its extremes and its statuses, so no spike or fault is averaged away.
 */
#include <math.h>

#include "statistics.h"
#include "writer.h"

/* A cell takes at most 44 bytes of the page. */
#define MAX_CELLS 80000
#define MIN_POINTS 16
#define MAX_POINTS 4096
#define MAX_SCOPE 120

extern const unsigned char page_before[], page_after[];

struct cell {
	double min, max, sum;
	uint64_t count;
	unsigned int statuses; /* a bit for each */
};

struct point {
	uint64_t rows, first_row, last_row;
	uint64_t start_ns, end_ns, lost, undrained;
	char scope[MAX_SCOPE]; /* of the first row */
};

struct html {
	struct writer writer;
	size_t num_metrics;
	struct distribution *distributions;
	struct point *points;
	struct cell *cells; /* each metric's points together */
	size_t num_points, max_points;
	uint64_t rows_per_point;
	bool in_time_order;
};

static int html_begin(struct sink *sink)
{
	struct html *html = container_of(sink, struct html, writer.sink);

	html->num_metrics = num_metrics(&html->writer);
	html->max_points = MAX_POINTS;
	while (html->max_points > MIN_POINTS && html->max_points * html->num_metrics > MAX_CELLS)
		html->max_points -= 2;
	html->points = perfcntr_alloc(html->max_points, sizeof(*html->points));
	html->cells = perfcntr_alloc(html->max_points * html->num_metrics, sizeof(*html->cells));
	html->distributions = perfcntr_alloc(html->num_metrics, sizeof(*html->distributions));
	html->rows_per_point = 1;
	html->in_time_order = shape_of(&html->writer)->timed;
	return html->points && html->cells && html->distributions ? 0 : -ENOMEM;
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
	to->rows += from->rows;
	to->last_row = from->last_row;
	to->end_ns = from->end_ns;
	to->lost += from->lost;
	to->undrained += from->undrained;
}

static void halve(struct html *html)
{
	size_t half = html->max_points / 2;

	for (size_t p = 0; p < half; p++) {
		html->points[p] = html->points[2 * p];
		join_points(&html->points[p], &html->points[2 * p + 1]);
	}
	for (size_t m = 0; m < html->num_metrics; m++) {
		struct cell *cells = html->cells + m * html->max_points;

		for (size_t p = 0; p < half; p++) {
			cells[p] = cells[2 * p];
			join_cells(&cells[p], &cells[2 * p + 1]);
		}
		memset(cells + half, 0, half * sizeof(*cells));
	}
	html->num_points = half;
	html->rows_per_point *= 2;
}

/* Returns the point that the row went into. */
static size_t place_row(struct html *html, const struct perfcntr_block *rows, size_t i)
{
	struct point *last = &html->points[html->num_points ? html->num_points - 1 : 0];
	struct point row = {
		.rows = 1,
		.first_row = rows->row[i],
		.last_row = rows->row[i],
		.start_ns = sample_start_ns(rows, i),
		.end_ns = rows->time_ns[i],
		.lost = rows->lost[i],
		.undrained = is_undrained(rows, i),
	};

	if (row.start_ns < last->end_ns)
		html->in_time_order = false;
	if (html->num_points && last->rows < html->rows_per_point) {
		join_points(last, &row);
		return html->num_points - 1;
	}
	if (html->num_points == html->max_points)
		halve(html);
	snprintf(row.scope, sizeof(row.scope), "%s", rows->scopes[i].name);
	html->points[html->num_points] = row;
	return html->num_points++;
}

static int html_rows(struct sink *sink, const struct perfcntr_block *rows)
{
	struct html *html = container_of(sink, struct html, writer.sink);

	if (distributions_add(html->distributions, html->num_metrics, rows, 0, rows->num_samples,
			      1))
		return -ENOMEM;
	for (size_t i = 0; i < rows->num_samples; i++) {
		struct cell *cell = html->cells + place_row(html, rows, i);

		for (size_t m = 0, at = i; m < html->num_metrics; m++, at += rows->capacity) {
			bool counts = has_value(rows->status[at]);
			double value = counts ? rows->values[at] : 0;
			const struct cell one = { value, value, value, counts,
						  1U << rows->status[at] };

			join_cells(&cell[m * html->max_points], &one);
		}
	}
	return 0;
}

/* Takes the place of the comma after the last element. */
static void close_with(struct buffer *out, const char *bracket)
{
	out->count -= out->count && out->at[out->count - 1] == ',';
	put_text(out, bracket);
}

static void put_points(struct html *html)
{
	struct buffer *out = &html->writer.out;
	uint64_t origin = html->points[0].start_ns;

	put_text(out, ",\"points\":[");
	for (const struct point *p = html->points; p < html->points + html->num_points; p++) {
		const uint64_t numbers[] = {
			p->first_row,
			p->last_row,
			p->rows,
			html->in_time_order ? p->start_ns - origin : 0,
			html->in_time_order ? p->end_ns - origin : 0,
			p->lost,
			p->undrained,
		};

		put_char(out, '[');
		for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
			put_integer(out, numbers[i]);
			put_char(out, ',');
		}
		put_json_string(out, p->rows == 1 ? p->scope : "");
		put_text(out, "],");
	}
	close_with(out, "],\n");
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

static void put_metric(struct html *html, const struct perfcntr_row *totals, size_t m)
{
	static const char *const keys[NUM_STATS] = { "mean", "min", "max", "p50", "p95" };
	const struct perfcntr_metric_info *metric = metric_of(&html->writer, m);
	struct buffer *out = &html->writer.out;
	double statistics[NUM_STATS];

	put_char(out, '{');
	put_json_text(out, "name", metric->name);
	put_json_text(out, "unit", metric->unit);
	put_json_text(out, "category",
		      metric->kind == PERFCNTR_METRIC_COUNTER ? "Counters" : metric->category);
	put_json_text(out, "formula", metric->formula);
	put_json_text(out, "description", metric->description);
	put_json_text(out, "better", metric->better ? better_name(metric->better) : "");
	put_json_number(out, "unverified", metric->unverified);
	put_json_text(out, "status", perfcntr_status_name(totals->status[m]));
	put_json_number(out, "total", has_value(totals->status[m]) ? totals->values[m] : NAN);
	distribution_describe(&html->distributions[m], statistics);
	for (size_t i = 0; i < NUM_STATS; i++)
		put_json_number(out, keys[i], statistics[i]);
	put_json_number(out, "exact", distribution_is_exact(&html->distributions[m]));
	put_text(out, ",\"cells\":[");
	for (size_t p = 0; p < html->num_points; p++)
		put_cell(out, &html->cells[m * html->max_points + p]);
	close_with(out, "]}\n,");
}

static int html_end(struct sink *sink)
{
	struct html *html = container_of(sink, struct html, writer.sink);
	const struct perfcntr_row *totals = perfcntr_rows_totals(sink->query, 0);
	const struct perfcntr_source *source = source_of(&html->writer);
	struct buffer *out = &html->writer.out;

	put_text(out, (const char *)page_before);
	put_char(out, '{');
	put_json_text(out, "source", source->name);
	put_json_text(out, "chip", source_chip_name(source));
	put_json_number(out, "simulated", source->simulated);
	put_json_number(out, "frames", sink->query->shape.kind == PERFCNTR_SCOPE_FRAME);
	put_json_number(out, "timed", html->in_time_order);
	put_json_number(out, "rows", (double)sink->query->num_rows);
	put_json_number(out, "duration_ns", (double)totals->duration_ns);
	put_json_number(out, "lost", (double)totals->lost);
	put_text(out, ",\"statuses\":[");
	for (int status = 0; perfcntr_status_name(status); status++)
		put_format(out, "\"%s\",", perfcntr_status_name(status));
	close_with(out, "]\n");
	put_points(html);
	put_text(out, "\"metrics\":[");
	for (size_t m = 0; m < html->num_metrics; m++)
		put_metric(html, totals, m);
	close_with(out, "]}");
	put_text(out, (const char *)page_after);
	return writer_end(sink);
}

static void html_free(struct sink *sink)
{
	struct html *html = container_of(sink, struct html, writer.sink);

	distributions_free(html->distributions, html->num_metrics);
	free(html->points);
	free(html->cells);
	writer_free(sink);
}

const struct writer_format html_writer = {
	.ops = { .begin = html_begin, .rows = html_rows, .end = html_end, .free = html_free },
	.size = sizeof(struct html),
	.wants_totals = writer_always,
};
