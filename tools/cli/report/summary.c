// SPDX-License-Identifier: MIT
#include <math.h>

#include "statistics.h"

struct summary {
	struct sink sink;
	enum format format;
	struct distribution *distributions;
	size_t count;
};

static int summary_begin(struct writer *writer, const struct report *report)
{
	struct summary *summary = container_of(writer, struct summary, sink.ops);

	summary->sink.report = report;
	summary->count = report->num_metrics;
	summary->distributions = distributions_new(summary->count);
	return 0;
}

static int summary_write(struct writer *writer, const struct batch *rows, const double *shares)
{
	struct summary *summary = container_of(writer, struct summary, sink.ops);

	distributions_add(summary->distributions, summary->count, rows->block);
	return 0;
}

static void list_metric(struct summary *summary, struct listing *listing,
			const struct overall *overall, size_t m)
{
	const struct perfcntr_metric_info *metric = &summary->sink.report->metrics[m];
	struct distribution *distribution = &summary->distributions[m];
	bool table = summary->format == FORMAT_TABLE;
	uint8_t status = overall->status[m];
	double statistics[NUM_STATS];

	distribution_describe(distribution, statistics);
	listing_text(listing, metric->name);
	listing_text(listing, table ? unit_symbol(metric->unit) : metric->unit);
	listing_integer(listing, distribution->count);
	listing_number(listing, has_value(status) ? overall->values[m] : NAN);
	for (size_t i = 0; i < NUM_STATS; i++)
		listing_number(listing, statistics[i]);
	listing_text(listing, status || !table ? perfcntr_status_name(status) : NULL);
	if (table)
		return;
	listing_bool(listing, distribution_is_exact(distribution));
	listing_bool(listing, summary->sink.report->source->simulated);
}

static int put_heading(struct summary *summary, const struct overall *overall)
{
	struct buffer *out = &summary->sink.out;
	bool exact = true;

	for (size_t m = 0; m < summary->count; m++)
		exact &= distribution_is_exact(&summary->distributions[m]);
	put_title(out, summary->sink.report->source);
	put_text(out, "\nSummary of ");
	put_extent(out, overall);
	put_format(out, ". A ratio's total is the ratio of the sums.%s\n\n",
		   exact ? "" : " Percentiles are within 0.1%.");
	return output_send(summary->sink.file, out);
}

static int summary_end(struct writer *writer, const struct overall *overall)
{
	static const char *const keys[] = {
		"name", "unit", "rows", "total",  "mean",  "min",
		"max",	"p50",	"p95",	"status", "exact", "simulated"
	};
	struct summary *summary = container_of(writer, struct summary, sink.ops);
	bool table = summary->format == FORMAT_TABLE;
	struct listing *listing;
	int status = table ? put_heading(summary, overall) : 0;

	if (!status)
		status = listing_new(summary->sink.file, summary->format, keys,
				     ARRAY_SIZE(keys) - (table ? 2 : 0), &listing);
	if (status)
		return status;
	for (size_t m = 0; m < summary->count; m++)
		list_metric(summary, listing, overall, m);
	listing_end(listing);
	return sink_end(writer, overall);
}

static void summary_free(struct writer *writer)
{
	struct summary *summary = container_of(writer, struct summary, sink.ops);

	distributions_free(summary->distributions, summary->count);
	sink_free(writer);
}

struct writer *summary_writer_new(FILE *file, enum format format)
{
	static const struct writer ops = {
		.begin = summary_begin,
		.write = summary_write,
		.end = summary_end,
		.free = summary_free,
		.wants_overall = true,
	};
	struct summary *summary = sink_new(sizeof(*summary), &ops, file);

	summary->format = format;
	return &summary->sink.ops;
}
