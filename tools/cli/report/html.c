// SPDX-License-Identifier: MIT
/*
 * The data of the HTML report, which page.js draws. Rows are gathered into a bounded number of
 * points. Each keeps its extremes and its statuses, so no spike or fault is averaged away.
 */
#include <math.h>

#include "statistics.h"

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
	struct sink sink;
	size_t num_metrics;
	struct distribution *distributions;
	struct point *points;
	struct cell *cells; /* each metric's points together */
	size_t num_points, max_points;
	uint64_t rows_per_point;
	bool in_time_order;
};

static int html_begin(struct writer *writer, const struct report *report)
{
	struct html *html = container_of(writer, struct html, sink.ops);

	html->sink.report = report;
	html->num_metrics = report->num_metrics;
	html->max_points = MAX_POINTS;
	while (html->max_points > MIN_POINTS && html->max_points * html->num_metrics > MAX_CELLS)
		html->max_points -= 2;
	html->points = xcalloc(html->max_points, sizeof(*html->points));
	html->cells = xcalloc(html->max_points * html->num_metrics, sizeof(*html->cells));
	html->distributions = distributions_new(html->num_metrics);
	html->rows_per_point = 1;
	html->in_time_order = report->source->timed;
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
static size_t place_row(struct html *html, const struct batch *rows, size_t i)
{
	const struct perfcntr_block *block = rows->block;
	struct point *last = &html->points[html->num_points ? html->num_points - 1 : 0];
	struct point row = {
		.rows = 1,
		.first_row = block->row[i],
		.last_row = block->row[i],
		.start_ns = row_start_ns(block, i),
		.end_ns = block->time_ns[i],
		.lost = block->lost[i],
		.undrained = html->sink.report->source->frames && !rows->drained[i],
	};

	if (row.start_ns < last->end_ns)
		html->in_time_order = false;
	if (html->num_points && last->rows < html->rows_per_point) {
		join_points(last, &row);
		return html->num_points - 1;
	}
	if (html->num_points == html->max_points)
		halve(html);
	snprintf(row.scope, sizeof(row.scope), "%s", rows->scopes[i]);
	html->points[html->num_points] = row;
	return html->num_points++;
}

static int html_write(struct writer *writer, const struct batch *rows, const double *shares)
{
	struct html *html = container_of(writer, struct html, sink.ops);
	const struct perfcntr_block *block = rows->block;

	distributions_add(html->distributions, html->num_metrics, block);
	for (size_t i = 0; i < block->num_samples; i++) {
		struct cell *cell = html->cells + place_row(html, rows, i);

		for (size_t m = 0, at = i; m < html->num_metrics; m++, at += block->capacity) {
			bool counts = has_value(block->status[at]);
			double value = counts ? block->values[at] : 0;
			const struct cell one = { value, value, value, counts,
						  1U << block->status[at] };

			join_cells(&cell[m * html->max_points], &one);
		}
	}
	return 0;
}

static void put_text_member(struct buffer *out, const char *key, const char *text)
{
	put_format(out, "\"%s\":", key);
	put_json_string(out, text ? text : "");
	put_char(out, ',');
}

static void put_number_member(struct buffer *out, const char *key, double value)
{
	put_format(out, "\"%s\":", key);
	put_number(out, value, "null");
	put_char(out, ',');
}

/* Takes the place of the comma after the last element. */
static void close_with(struct buffer *out, const char *bracket)
{
	out->length -= out->data[out->length - 1] == ',';
	put_text(out, bracket);
}

static void put_points(struct html *html)
{
	struct buffer *out = &html->sink.out;
	uint64_t origin = html->points[0].start_ns;

	put_text(out, "\"points\":[");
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

static void put_metric(struct html *html, const struct overall *overall, size_t m)
{
	static const char *const keys[NUM_STATS] = { "mean", "min", "max", "p50", "p95" };
	const struct perfcntr_metric_info *metric = &html->sink.report->metrics[m];
	struct buffer *out = &html->sink.out;
	double statistics[NUM_STATS];

	put_char(out, '{');
	put_text_member(out, "name", metric->name);
	put_text_member(out, "unit", metric->unit);
	put_text_member(out, "category",
			metric->kind == PERFCNTR_METRIC_COUNTER ? "Counters" : metric->category);
	put_text_member(out, "formula", metric->formula);
	put_text_member(out, "description", metric->description);
	put_text_member(out, "better", better_name(metric->better));
	put_number_member(out, "unverified", metric->unverified);
	put_text_member(out, "status", perfcntr_status_name(overall->status[m]));
	put_number_member(out, "total", has_value(overall->status[m]) ? overall->values[m] : NAN);
	distribution_describe(&html->distributions[m], statistics);
	for (size_t i = 0; i < NUM_STATS; i++)
		put_number_member(out, keys[i], statistics[i]);
	put_number_member(out, "exact", distribution_is_exact(&html->distributions[m]));
	put_text(out, "\"cells\":[");
	for (size_t p = 0; p < html->num_points; p++)
		put_cell(out, &html->cells[m * html->max_points + p]);
	close_with(out, "]}\n,");
}

static int html_end(struct writer *writer, const struct overall *overall)
{
	struct html *html = container_of(writer, struct html, sink.ops);
	const struct source *source = html->sink.report->source;
	struct buffer *out = &html->sink.out;

	put_text(out, (const char *)page_before);
	put_char(out, '{');
	put_text_member(out, "source", source->name);
	put_text_member(out, "chip", source_chip_name(source));
	put_number_member(out, "simulated", source->simulated);
	put_number_member(out, "frames", source->frames);
	put_number_member(out, "timed", html->in_time_order);
	put_number_member(out, "rows", (double)overall->num_rows);
	put_number_member(out, "duration_ns", (double)overall->duration_ns);
	put_number_member(out, "lost", (double)overall->lost);
	put_text(out, "\"statuses\":[");
	for (int status = 0; perfcntr_status_name(status); status++)
		put_format(out, "\"%s\",", perfcntr_status_name(status));
	close_with(out, "],\n");
	put_points(html);
	put_text(out, "\"metrics\":[");
	for (size_t m = 0; m < html->num_metrics; m++)
		put_metric(html, overall, m);
	close_with(out, "]}");
	put_text(out, (const char *)page_after);
	return sink_end(writer, overall);
}

static void html_free(struct writer *writer)
{
	struct html *html = container_of(writer, struct html, sink.ops);

	distributions_free(html->distributions, html->num_metrics);
	free(html->points);
	free(html->cells);
	sink_free(writer);
}

struct writer *html_writer_new(FILE *file)
{
	static const struct writer ops = {
		.begin = html_begin,
		.write = html_write,
		.end = html_end,
		.free = html_free,
		.wants_overall = true,
	};

	return sink_new(sizeof(struct html), &ops, file);
}
