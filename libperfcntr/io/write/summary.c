// SPDX-License-Identifier: MIT
/* Each metric's total and distribution, in place of the rows: over all of them, or for each scope. */
#include "statistics.h"
#include "writer.h"

struct summary {
	struct writer writer;
	enum perfcntr_format format;
	VECTOR(struct distribution *) scopes; /* for each, one for each metric */
};

static bool is_by_scope(const struct summary *summary)
{
	return summary->writer.sink.query->opts.totals_by_scope;
}

static int add_scopes(struct summary *summary)
{
	size_t wanted = is_by_scope(summary) ? summary->writer.sink.query->scope_totals.count : 1;

	if (vector_reserve(&summary->scopes, wanted))
		return -ENOMEM;
	for (; summary->scopes.count < wanted; summary->scopes.count++) {
		struct distribution *all =
			perfcntr_alloc(num_metrics(&summary->writer), sizeof(*all));

		if (!all)
			return -ENOMEM;
		summary->scopes.at[summary->scopes.count] = all;
	}
	return 0;
}

static int summary_rows(struct sink *sink, const struct perfcntr_block *rows)
{
	struct summary *summary = container_of(sink, struct summary, writer.sink);
	size_t count = num_metrics(&summary->writer);
	int err = add_scopes(summary);

	if (!err && !is_by_scope(summary))
		return distributions_add(summary->scopes.at[0], count, rows, 0, rows->num_samples,
					 1);
	for (size_t i = 0; !err && i < rows->num_samples; i++) {
		int scope = perfcntr_names_find(&sink->query->scope_names, rows->scopes[i].name);

		err = distributions_add(summary->scopes.at[scope], count, rows, i, 1,
					summary->scopes.count);
	}
	return err;
}

static void list_metric(struct summary *summary, struct perfcntr_listing *listing,
			const struct perfcntr_row *totals, struct distribution *distribution,
			size_t m)
{
	const struct perfcntr_metric_info *metric = metric_of(&summary->writer, m);
	bool table = summary->format == PERFCNTR_FORMAT_TABLE;
	uint8_t status = totals->status[m];
	bool own_work = shape_of(&summary->writer)->own_work;
	double marked = own_work ? distribution_marked_share(distribution) : 0;
	char text[NUMBER_MAX];
	double statistics[NUM_STATS];

	distribution_describe(distribution, statistics);
	if (is_by_scope(summary))
		perfcntr_listing_text(listing, totals->scope.name);
	perfcntr_listing_text(listing, metric->name);
	perfcntr_listing_text(listing, table ? unit_symbol(metric->unit) : metric->unit);
	perfcntr_listing_integer(listing, distribution->count);
	perfcntr_listing_number(listing, totals->values[m]);
	for (size_t i = 0; i < NUM_STATS; i++)
		perfcntr_listing_number(listing, statistics[i]);
	if (table && marked) {
		char both[2 * NUMBER_MAX];

		snprintf(both, sizeof(both), "%s; %.3g%% of rows marked",
			 status_text(text, status, totals->shares[m]), 100 * marked);
		perfcntr_listing_text(listing, both);
		return;
	}
	if (table) {
		perfcntr_listing_text(listing, status_text(text, status, totals->shares[m]));
		return;
	}
	perfcntr_listing_text(listing, perfcntr_status_name(status));
	perfcntr_listing_bool(listing, distribution_is_exact(distribution));
	perfcntr_listing_bool(listing, source_of(&summary->writer)->simulated);
	perfcntr_listing_number(listing, has_value(status) ? fmin(totals->shares[m], 1) : NAN);
	if (own_work)
		perfcntr_listing_number(listing, marked);
}

static int put_heading(struct summary *summary)
{
	struct perfcntr_query *query = summary->writer.sink.query;
	const struct perfcntr_row *totals = perfcntr_rows_totals(query, 0);
	struct buffer *out = &summary->writer.out;
	bool exact = true;

	for (size_t i = 0; i < summary->scopes.count; i++)
		for (size_t m = 0; m < totals->num_values; m++)
			exact &= distribution_is_exact(&summary->scopes.at[i][m]);
	/* These totals are not shown, so neither is what they lack. */
	for (size_t m = 0; is_by_scope(summary) && m < totals->num_values; m++)
		query->outputs.at[m].withheld = false;
	put_title(out, query->source);
	put_text(out, "\nSummary of ");
	put_extent(out, query->num_rows, totals->duration_ns, totals->lost);
	put_format(out, ". A ratio's total is the ratio of the sums.%s\n\n",
		   exact ? "" : " Percentiles are within 0.1%.");
	return output_send(summary->writer.output, out);
}

static int summary_end(struct sink *sink)
{
	static const char *const keys[] = { "scope",  "name",  "unit",	    "rows",  "total",
					    "mean",   "min",   "max",	    "p50",   "p95",
					    "status", "exact", "simulated", "share", "marked" };
	struct summary *summary = container_of(sink, struct summary, writer.sink);
	bool table = summary->format == PERFCNTR_FORMAT_TABLE, by_scope = is_by_scope(summary);
	struct perfcntr_listing *listing;
	int err = add_scopes(summary);

	if (!err && table)
		err = put_heading(summary);
	if (!err)
		err = perfcntr_listing_new(
			summary->writer.output, summary->format, keys + !by_scope,
			ARRAY_SIZE(keys) - !by_scope -
				(table ? 4 : !shape_of(&summary->writer)->own_work),
			&listing);
	if (err)
		return err;
	for (size_t i = 0; i < summary->scopes.count; i++) {
		const struct perfcntr_row *totals = perfcntr_rows_totals(sink->query, i + by_scope);

		for (size_t m = 0; m < totals->num_values; m++)
			list_metric(summary, listing, totals, &summary->scopes.at[i][m], m);
	}
	perfcntr_listing_end(listing);
	return writer_end(sink);
}

static void summary_free(struct sink *sink)
{
	struct summary *summary = container_of(sink, struct summary, writer.sink);

	for (size_t i = 0; i < summary->scopes.count; i++)
		distributions_free(summary->scopes.at[i], num_metrics(&summary->writer));
	free(summary->scopes.at);
	writer_free(sink);
}

int perfcntr_query_write_summary(struct perfcntr_query *query, struct perfcntr_output *output,
				 enum perfcntr_format format)
{
	static const struct writer_format summary_writer = {
		.ops = { .rows = summary_rows, .end = summary_end, .free = summary_free },
		.size = sizeof(struct summary),
		.wants_totals = writer_always,
	};
	struct summary *summary =
		listing_check_format(format) ? NULL : writer_add(query, output, &summary_writer);

	if (!summary)
		return perfcntr_last_failure();
	summary->format = format;
	return 0;
}
