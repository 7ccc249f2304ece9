// SPDX-License-Identifier: MIT
/* The totals for each name of a frame, pass or kernel, and the rows that took longest. */
#include <math.h>

#include "report.h"

#define MAX_CELLS 60000
#define MIN_NAMES 16
#define MAX_NAMES 10000
#define MAX_NAME_BYTES (1 << 20)
#define NUM_LONGEST 20

int scopes_begin(struct report *report)
{
	const struct perfcntr_program *program = report->sink.query->program;
	struct scopes *scopes = &report->scopes;

	scopes->max_names = min(max(MAX_CELLS / (program->num_outputs + 1), MIN_NAMES), MAX_NAMES);
	if (!arena_array(&report->arena, scopes->longest, NUM_LONGEST) ||
	    !arena_array(&report->arena, scopes->counts, scopes->max_names))
		return -ENOMEM;
	return perfcntr_block_new(report->sink.query->outputs.count, NUM_LONGEST,
				  &scopes->longest_values);
}

void scopes_free(struct scopes *scopes)
{
	for (size_t i = 0; i < scopes->totals.count; i++)
		perfcntr_totals_free(scopes->totals.at[i]);
	free(scopes->totals.at);
	perfcntr_names_free(&scopes->names);
	perfcntr_block_free(scopes->longest_values);
}

static int add_name(struct report *report, const char *name)
{
	struct scopes *scopes = &report->scopes;
	struct perfcntr_totals *totals = NULL;

	if (perfcntr_totals_new_like(report->sink.query->totals, &totals) ||
	    vector_push(&scopes->totals, totals)) {
		perfcntr_totals_free(totals);
		return -ENOMEM;
	}
	scopes->name_bytes += strlen(name);
	return perfcntr_names_add(&scopes->names, name);
}

/* A name that is over the limits at its first sample stays out, so listed totals are complete. */
int scopes_add_sample(struct report *report, size_t i)
{
	const struct perfcntr_query *query = report->sink.query;
	const char *name = perfcntr_rows_scope_name(query, i);
	struct scopes *scopes = &report->scopes;
	int scope;

	if (!*name)
		return 0;
	scope = perfcntr_names_find(&scopes->names, name);
	if (scope < 0 && (scopes->totals.count == scopes->max_names ||
			  scopes->name_bytes + strlen(name) > MAX_NAME_BYTES))
		return 0;
	if (scope < 0)
		scope = add_name(report, name);
	if (scope < 0)
		return scope;
	if (query->samples->flags[i] & PERFCNTR_SUPERSEDED)
		return 0;
	return perfcntr_totals_add(scopes->totals.at[scope], query->samples, i, 1);
}

static void keep_if_long(struct report *report, const struct perfcntr_block *rows, size_t i,
			 int scope)
{
	struct scopes *scopes = &report->scopes;
	struct perfcntr_block *kept = scopes->longest_values;
	size_t slot = scopes->shortest;

	if (report->lengths->status[i] || rows->duration_ns[i] <= scopes->longest[slot].duration_ns)
		return;
	scopes->longest[slot] = (struct long_row){
		.number = rows->row[i],
		.index = report->points.num_rows,
		.start_ns = sample_start_ns(rows, i),
		.duration_ns = rows->duration_ns[i],
		.scope = scope,
	};
	for (size_t m = 0; m < kept->num_columns; m++) {
		block_copy_cells(kept, m * kept->capacity + slot, rows, m * rows->capacity + i, 1);
		kept->shares[m * kept->capacity + slot] = share_of(rows, m, i);
	}
	for (size_t j = 0; j < NUM_LONGEST; j++)
		if (scopes->longest[j].duration_ns < scopes->longest[scopes->shortest].duration_ns)
			scopes->shortest = j;
}

int scopes_add_row(struct report *report, const struct perfcntr_block *rows, size_t i)
{
	const char *name = rows->scopes[i].name;
	int scope = *name ? perfcntr_names_find(&report->scopes.names, name) : NO_SCOPE;

	report->scopes.unlisted_rows += *name && scope < 0;
	if (scope >= 0 && !(rows->flags[i] & PERFCNTR_SUPERSEDED))
		report->scopes.counts[scope]++;
	keep_if_long(report, rows, i, scope);
	return scope;
}

static void put_longest(struct report *report, struct buffer *out)
{
	const struct perfcntr_block *kept = report->scopes.longest_values;

	open_list(out, "longest");
	for (size_t i = 0; i < NUM_LONGEST; i++) {
		const struct long_row *row = &report->scopes.longest[i];

		if (!row->duration_ns)
			continue;
		put_char(out, '{');
		put_json_number(out, "row", (double)row->number);
		put_json_number(out, "scope", row->scope);
		put_place(report, out, row->start_ns, row->start_ns + row->duration_ns, row->index,
			  row->index);
		open_list(out, "values");
		for (size_t m = 0, at = i; m < kept->num_columns; m++, at += kept->capacity)
			put_value(out, kept->values[at], kept->status[at], kept->shares[at]);
		close_with(out, "]},");
	}
	close_with(out, "]\n");
}

void put_scopes(struct report *report, struct buffer *out)
{
	const struct scopes *scopes = &report->scopes;

	put_json_number(out, "unlistedRows", (double)scopes->unlisted_rows);
	open_list(out, "scopes");
	for (size_t i = 0; i < scopes->totals.count; i++) {
		put_char(out, '{');
		put_json_text(out, "name", scopes->names.list.at[i]);
		put_json_number(out, "rows", (double)scopes->counts[i]);
		put_totals(out,
			   perfcntr_rows_view_totals(report->sink.query, scopes->totals.at[i]));
		put_text(out, "},");
	}
	close_with(out, "]\n");
	put_longest(report, out);
}
