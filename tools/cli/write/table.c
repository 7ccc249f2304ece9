// SPDX-License-Identifier: MIT
#include <sys/ioctl.h>

#include "table.h"

#define DEFAULT_WIDTH 132

static int table_begin(struct writer *writer, const struct report *report)
{
	struct table *table = container_of(writer, struct table, sink.ops);
	size_t count = report->num_metrics, placed;
	struct winsize size;

	table->sink.report = report;
	writer->wants_overall = report->source->from_device;
	table->width = DEFAULT_WIDTH;
	if (!ioctl(fileno(table->sink.file), TIOCGWINSZ, &size) && size.ws_col)
		table->width = size.ws_col;
	table->tall = grid_new(TALL_COLUMNS);
	table->order = xcalloc(count, sizeof(*table->order));
	for (size_t m = 0; m < count; m++)
		if (report->metrics[m].kind == PERFCNTR_METRIC_COUNTER)
			table->order[table->num_counters++] = m;
	placed = table->num_counters;
	for (size_t m = 0; m < count; m++)
		if (report->metrics[m].kind != PERFCNTR_METRIC_COUNTER)
			table->order[placed++] = m;
	for (struct row *row = table->held; row < table->held + MAX_HELD; row++) {
		row->values = xcalloc(count, sizeof(*row->values));
		row->shares = xcalloc(count, sizeof(*row->shares));
		row->status = xcalloc(count, sizeof(*row->status));
	}
	put_title(&table->sink.out, report->source);
	put_char(&table->sink.out, '\n');
	return 0;
}

static void hold(struct table *table, const struct batch *rows, const double *shares, size_t i)
{
	const struct perfcntr_block *block = rows->block;
	struct row *row = &table->held[table->num_held++];

	if (!table->num_rows++) {
		table->start_ns = row_start_ns(block, i);
		table->time_decimals = block->duration_ns[i] < NSEC_PER_SEC / 1000 ? 6 : 4;
	}
	row->number = block->row[i];
	row->end_ns = (int64_t)(block->time_ns[i] - table->start_ns);
	row->duration_ns = block->duration_ns[i];
	row->lost = block->lost[i];
	row->undrained = table->sink.report->source->frames && !rows->drained[i];
	row->scope.length = 0;
	put_bytes(&row->scope, rows->scopes[i], strlen(rows->scopes[i]) + 1);
	for (size_t m = 0, at = i; m < num_metrics(table); m++, at += block->capacity) {
		row->values[m] = block->values[at];
		row->status[m] = block->status[at];
		row->shares[m] = shares ? shares[at] : 0;
	}
}

static int table_write(struct writer *writer, const struct batch *rows, const double *shares)
{
	struct table *table = container_of(writer, struct table, sink.ops);
	int status = 0;

	for (size_t i = 0; i < rows->block->num_samples && !status; i++) {
		hold(table, rows, shares, i);
		if (table->num_held == MAX_HELD)
			layout_held(table);
		status = sink_row_done(&table->sink);
	}
	if (table->sink.report->source->live)
		layout_held(table);
	return status ? status : sink_batch_done(&table->sink);
}

static void print_totals(struct table *table, const struct overall *overall)
{
	struct buffer *out = &table->sink.out;
	struct row *row = table->held;

	put_text(out, "\nTotals of ");
	put_extent(out, overall);
	put_text(out, ":\n\n");
	for (size_t m = 0; m < num_metrics(table); m++) {
		row->values[m] = overall->values[m];
		row->status[m] = overall->status[m];
		row->shares[m] = overall->shares ? overall->shares[m] : 0;
	}
	layout_tall(table, row);
}

static int table_end(struct writer *writer, const struct overall *overall)
{
	struct table *table = container_of(writer, struct table, sink.ops);

	if (!table->num_rows)
		put_text(&table->sink.out, "No rows.\n");
	else if (table->num_rows == 1 && table->num_held)
		layout_tall_row(table, table->held, true);
	else
		layout_held(table);
	layout_legend(table);
	if (overall && table->sink.report->source->from_device && table->num_rows > 1)
		print_totals(table, overall);
	return sink_end(writer, overall);
}

static void table_free(struct writer *writer)
{
	struct table *table = container_of(writer, struct table, sink.ops);

	for (struct row *row = table->held; row < table->held + MAX_HELD; row++) {
		free(row->scope.data);
		free(row->values);
		free(row->shares);
		free(row->status);
	}
	grid_free(table->tall);
	grid_free(table->lines);
	free(table->text.data);
	free(table->order);
	sink_free(writer);
}

struct writer *table_writer_new(FILE *file)
{
	static const struct writer ops = {
		.begin = table_begin,
		.write = table_write,
		.end = table_end,
		.free = table_free,
		.wants_overall = true,
	};

	return sink_new(sizeof(struct table), &ops, file);
}
