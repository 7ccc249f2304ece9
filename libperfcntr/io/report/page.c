// SPDX-License-Identifier: MIT
/* The page: its fixed text, around the data of one run or two. */
#include <math.h>

#include "report.h"

/* Points are joined until the data fits. */
#define MAX_DATA_BYTES 4500000
#define FEWEST_POINTS 16

extern const unsigned char page_before[], page_after[];

void put_value(struct buffer *out, double value, uint8_t status, double share)
{
	if (status == PERFCNTR_OK) {
		put_element(out, value);
		return;
	}
	put_char(out, '[');
	put_element(out, has_value(status) ? value : NAN);
	put_element(out, status);
	put_format(out, "%.9g],", has_value(status) ? share : 0);
}

void put_totals(struct buffer *out, const struct perfcntr_row *totals)
{
	put_json_number(out, "durationNs", (double)totals->duration_ns);
	put_json_number(out, "lost", (double)totals->lost);
	open_list(out, "values");
	for (size_t m = 0; m < totals->num_values; m++)
		put_value(out, totals->values[m], totals->status[m], totals->shares[m]);
	close_with(out, "]");
}

void put_place(const struct report *report, struct buffer *out, uint64_t start_ns, uint64_t end_ns,
	       uint64_t first_index, uint64_t last_index)
{
	put_json_number(out, "startNs", (double)(int64_t)(start_ns - report_origin_ns(report)));
	put_json_number(out, "endNs", (double)(int64_t)(end_ns - report_origin_ns(report)));
	put_json_number(out, "firstIndex", (double)first_index);
	put_json_number(out, "lastIndex", (double)last_index);
}

static void put_metric(struct buffer *out, const struct perfcntr_metric_info *metric)
{
	put_char(out, '{');
	put_json_text(out, "name", metric->name);
	put_json_text(out, "unit", metric->unit);
	put_json_text(out, "category",
		      metric->kind == PERFCNTR_METRIC_COUNTER ? "Counters" : metric->category);
	put_json_text(out, "formula", metric->formula);
	put_json_text(out, "description", metric->description);
	put_json_text(out, "better", metric->better ? better_name(metric->better) : "");
	put_json_number(out, "unverified", metric->unverified);
	put_text(out, "}\n,");
}

static void put_statistics(struct report *report, struct buffer *out)
{
	bool exact = true;

	open_list(out, "statistics");
	for (size_t s = 0; s < report->points.num_series; s++) {
		double statistics[NUM_STATS];

		distribution_describe(&report->distributions[s], statistics);
		exact &= distribution_is_exact(&report->distributions[s]);
		put_char(out, '[');
		for (size_t i = 0; i < NUM_STATS; i++)
			put_element(out, statistics[i]);
		close_with(out, "],");
	}
	close_with(out, "]");
	put_json_number(out, "exact", exact);
	open_list(out, "statusCounts");
	for (size_t status = 0; status < NUM_STATUSES; status++)
		put_element(out, (double)report->status_counts[status]);
	close_with(out, "]\n");
}

static void put_series(struct report *report, struct buffer *out, size_t limit)
{
	size_t start = out->count;

	subtotals_close_point(report);
	for (;; report_halve(report)) {
		out->count = start;
		put_points(report, out);
		put_subtotals(report, out);
		if (out->count <= limit || num_points(&report->points) <= FEWEST_POINTS)
			return;
	}
}

static void put_run(struct report *report, struct buffer *out, size_t room)
{
	struct perfcntr_query *query = report->sink.query;
	size_t start = out->count;

	put_char(out, '{');
	put_json_text(out, "source", query->source->name);
	put_json_text(out, "chip", source_chip_name(query->source));
	put_json_number(out, "simulated", query->source->simulated);
	put_json_text(out, "kind", perfcntr_scope_kind_name(query->shape.kind));
	put_json_number(out, "timed", report->points.in_time_order);
	put_json_number(out, "cuttable", can_cut_by_time(&query->shape));
	put_json_number(out, "rows", (double)query->num_rows);
	put_totals(out, perfcntr_rows_totals(query, 0));
	open_list(out, "metrics");
	for (size_t m = 0; m < query->outputs.count; m++)
		put_metric(out, &query->outputs.at[m].info);
	close_with(out, "]");
	put_statistics(report, out);
	put_findings(report, out);
	put_gaps(report, out);
	put_scopes(report, out);
	/* However many names there are, the charts keep a quarter of the room. */
	put_series(report, out, max(start + room, out->count + room / 4));
	put_text(out, "},");
}

void page_begin(struct buffer *out, struct report *const *reports, size_t count)
{
	put_text(out, (const char *)page_before);
	put_char(out, '{');
	open_list(out, "statuses");
	for (int status = 0; perfcntr_status_name(status); status++)
		put_format(out, "\"%s\",", perfcntr_status_name(status));
	close_with(out, "]\n");
	open_list(out, "runs");
	for (size_t i = 0; i < count; i++)
		put_run(reports[i], out, MAX_DATA_BYTES / count);
	close_with(out, "]");
}

void page_end(struct buffer *out)
{
	put_char(out, '}');
	put_text(out, (const char *)page_after);
}
