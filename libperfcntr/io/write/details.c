// SPDX-License-Identifier: MIT
/*
 * What CSV and JSON say beyond values and statuses, so that they read back with the same values,
 * and with the same totals or none. The first row also describes the run. read/own.c reads it all.
 */
#include "writer.h"

static void put_true(struct buffer *out, const char *key, bool is_set)
{
	if (!is_set)
		return;
	put_json_key(out, key);
	put_text(out, "true");
}

static void open_object(struct buffer *out, const char *key)
{
	put_json_key(out, key);
	put_char(out, '{');
}

/* An object that stayed empty is taken back, from its @start. */
static void close_object(struct buffer *out, size_t start)
{
	if (out->count && out->at[out->count - 1] == '{')
		out->count = start;
	else
		put_char(out, '}');
}

static void put_definition(struct buffer *out, const struct entry *entry)
{
	put_json_text(out, "formula", entry->text);
	if (*entry->unit)
		put_json_text(out, "unit", entry->unit);
	if (entry->better)
		put_json_text(out, "better", better_name(entry->better));
	put_true(out, "built_in", !strcmp(entry->file, PERFCNTR_BUILT_IN));
}

static void put_column(const struct perfcntr_query *query, struct buffer *out,
		       const struct query_output *output)
{
	const struct perfcntr_catalog *catalog = query->source->catalog;
	int entry = perfcntr_names_find(&catalog->by_name, output->info.name);
	size_t start = out->count;

	open_object(out, output->info.name);
	if (output->behaviour.quantity)
		put_json_text(out, "is", perfcntr_quantity_name(output->behaviour.quantity));
	put_true(out, "shared", output->behaviour.shared && runs_side_by_side(query->shape.kind));
	if (query->shape.joins_passes && output->pass != SEVERAL_PASSES)
		put_json_number(out, "pass", output->pass);
	if (*output->info.formula)
		put_definition(out, &catalog->entries.at[entry]);
	close_object(out, start);
}

/* Taking the outputs' fingerprints has marked each entry that they use. */
static void put_what_is_used(const struct perfcntr_query *query, struct buffer *out)
{
	const struct perfcntr_catalog *catalog = query->source->catalog;
	size_t start = out->count;
	struct names shown = { 0 };

	for (size_t m = 0; m < query->outputs.count; m++)
		if (perfcntr_names_set(&shown, query->outputs.at[m].info.name, 0))
			out->failed = true;
	open_object(out, "uses");
	for (size_t i = 0; i < query->num_fingerprints; i++) {
		const struct entry *entry = &catalog->entries.at[i];

		if (query->fingerprints[i].hash && entry->formula.count &&
		    perfcntr_names_find(&shown, entry->name) < 0) {
			open_object(out, entry->name);
			put_definition(out, entry);
			put_char(out, '}');
		}
	}
	close_object(out, start);
	perfcntr_names_free(&shown);

	start = out->count;
	open_object(out, "constants");
	for (size_t i = 0; i < query->num_fingerprints; i++)
		if (query->fingerprints[i].hash &&
		    catalog->entries.at[i].kind == PERFCNTR_METRIC_CONSTANT)
			put_json_number(out, catalog->entries.at[i].name,
					catalog->entries.at[i].value);
	close_object(out, start);
}

static void put_run(const struct perfcntr_query *query, struct buffer *out)
{
	const struct run_shape *shape = &query->shape;
	size_t start;

	open_object(out, "run");
	put_json_text(out, "kind", perfcntr_scope_kind_name(shape->kind));
	if (shape->joins_passes)
		put_json_number(out, "passes", max(shape->num_passes, 2));
	put_true(out, "replayed", shape->replayed);
	put_true(out, "own_work", shape->own_work);
	put_true(out, "cut_short", shape->cut_short);
	start = out->count;
	open_object(out, "columns");
	for (size_t m = 0; m < query->outputs.count; m++)
		put_column(query, out, &query->outputs.at[m]);
	close_object(out, start);
	put_what_is_used(query, out);
	put_char(out, '}');
}

static void put_shares(const struct writer *writer, struct buffer *out,
		       const struct perfcntr_block *rows, size_t i)
{
	size_t start = out->count;

	open_object(out, "shares");
	for (size_t m = 0, at = i; m < num_metrics(writer); m++, at += rows->capacity)
		if (has_value(rows->status[at]) && rows->shares[at] != 1)
			put_json_number(out, metric_of(writer, m)->name, rows->shares[at]);
	close_object(out, start);
}

bool has_details(const struct perfcntr_query *query)
{
	for (size_t m = 0; m < query->outputs.count; m++)
		if (query->outputs.at[m].behaviour.quantity)
			return true;
	return query->shape.kind || query->opts.interval_ns || query->source->from_device;
}

void put_details(const struct writer *writer, struct buffer *out, const struct line *line)
{
	const struct perfcntr_block *rows = line->rows;
	size_t i = line->index;
	const struct perfcntr_query *query = writer->sink.query;
	const struct perfcntr_scope *scope = &rows->scopes[i];

	if (rows->flags[i] & PERFCNTR_HAS_SHARES)
		put_shares(writer, out, rows, i);
	if (*scope->parent)
		put_json_text(out, "parent", scope->parent);
	if (scope->pid)
		put_json_number(out, "pid", scope->pid);
	if (has_program_rows(query)) {
		put_json_key(out, "own_work");
		put_text(out, query->shape.own_work ? "true" : "false");
	}
	if (rows->pass[i])
		put_json_number(out, "pass", rows->pass[i]);
	put_true(out, "superseded", rows->flags[i] & PERFCNTR_SUPERSEDED);
	if (line->first && has_details(query))
		put_run(query, out);
}
