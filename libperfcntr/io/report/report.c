// SPDX-License-Identifier: MIT
/* The sink that hands a run's samples and rows to each part of a report. */
#include <math.h>

#include "advice/adviser.h"
#include "report.h"

static int report_begin(struct sink *sink)
{
	struct report *report = container_of(sink, struct report, sink);
	const struct perfcntr_query *query = sink->query;

	report->distributions =
		perfcntr_alloc(query->outputs.count + 1, sizeof(*report->distributions));
	if (!report->distributions ||
	    perfcntr_block_new(1, query->rows->capacity, &report->lengths) ||
	    !arena_array(&report->arena, report->indices, query->samples->capacity) ||
	    points_begin(report) || subtotals_begin(report) || scopes_begin(report))
		return -ENOMEM;
	return 0;
}

void report_halve(struct report *report)
{
	subtotals_halve(report);
	points_halve(&report->points);
}

size_t report_point_of(struct report *report, uint64_t index)
{
	while (index / report->points.rows_per_point >= report->points.max_points)
		report_halve(report);
	return index / report->points.rows_per_point;
}

uint64_t report_origin_ns(const struct report *report)
{
	const struct window *window = &report->sink.query->window;

	return window->started ? window->origin_ns : report->points.at[0].start_ns;
}

/* Samples arrive before their rows do, so the rows are counted here too. */
static uint64_t index_of_row(struct report *report, const struct perfcntr_block *samples, size_t i)
{
	struct buffer *last_name = &report->last_name;
	const char *name = samples->scopes[i].name;

	report->num_sampled_rows += !report->continued || samples->row[i] != report->last_number ||
				    strcmp(name, buffer_string(last_name, last_name)) != 0;
	report->continued = samples->flags[i] & PERFCNTR_CONTINUED;
	report->last_number = samples->row[i];
	last_name->count = 0;
	if (report->continued)
		put_text(last_name, name);
	return report->num_sampled_rows - 1;
}

static int report_samples(struct sink *sink, const struct perfcntr_block *samples)
{
	struct report *report = container_of(sink, struct report, sink);
	int err = 0;

	/* A device's sample in progress comes again once it is complete. */
	if (sink->query->source->device && samples->flags[0] & PERFCNTR_SUPERSEDED)
		return 0;
	for (size_t i = 0; !err && i < samples->num_samples; i++) {
		report->indices[i] = index_of_row(report, samples, i);
		err = scopes_add_sample(report, i);
	}
	if (!err)
		err = subtotals_add(report, report->indices);
	if (!err)
		err = gaps_add(report, samples, report->indices);
	return report->last_name.failed ? -ENOMEM : err;
}

/* A row that follows lost ones covers their time too, which is not its own length. */
static void take_lengths(struct perfcntr_block *lengths, const struct perfcntr_block *rows)
{
	for (size_t i = 0; i < rows->num_samples; i++) {
		lengths->flags[i] = rows->flags[i] & PERFCNTR_SUPERSEDED;
		lengths->values[i] = (double)rows->duration_ns[i] / 1e6;
		lengths->status[i] = rows->lost[i]	  ? PERFCNTR_LOST :
				     rows->duration_ns[i] ? PERFCNTR_OK :
							    PERFCNTR_MISSING_INPUT;
	}
}

static int report_rows(struct sink *sink, const struct perfcntr_block *rows)
{
	struct report *report = container_of(sink, struct report, sink);
	size_t num_metrics = sink->query->outputs.count, count = rows->num_samples;

	take_lengths(report->lengths, rows);
	if (distributions_add(report->distributions, num_metrics, rows, 0, count, 1) ||
	    distributions_add(report->distributions + num_metrics, 1, report->lengths, 0, count, 1))
		return -ENOMEM;
	for (size_t m = 0; m < num_metrics; m++)
		for (size_t i = 0; i < count; i++)
			report->status_counts[rows->status[m * rows->capacity + i]]++;
	for (size_t i = 0; i < count; i++)
		points_add(report, rows, i, scopes_add_row(report, rows, i));
	return 0;
}

static void report_free(struct sink *sink)
{
	struct report *report = container_of(sink, struct report, sink);

	distributions_free(report->distributions, sink->query->outputs.count + 1);
	perfcntr_block_free(report->lengths);
	perfcntr_totals_free(report->subtotals.open);
	scopes_free(&report->scopes);
	free(report->gaps.listed.at);
	free(report->last_name.at);
	perfcntr_arena_free(&report->arena);
	free(report);
}

int report_attach(struct perfcntr_query *query, struct report **report)
{
	static const struct sink_ops ops = {
		.begin = report_begin,
		.samples = report_samples,
		.rows = report_rows,
		.free = report_free,
	};
	struct report *made = perfcntr_alloc(1, sizeof(*made));
	int err;

	if (!made)
		return -ENOMEM;
	made->sink.ops = &ops;
	err = perfcntr_query_add_sink(query, &made->sink);
	if (!err && (query->source->chip || perfcntr_source_has_figures(query->source)))
		err = perfcntr_query_advise(query, &made->adviser);
	if (!err)
		*report = made;
	return err;
}
