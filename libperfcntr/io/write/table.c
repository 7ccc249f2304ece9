// SPDX-License-Identifier: MIT
#include <sys/ioctl.h>

#include "table.h"

#define DEFAULT_WIDTH 132

static int allocate(struct table *table, size_t count)
{
	table->tall = grid_new(TALL_COLUMNS);
	if (!table->tall || !arena_array(&table->arena, table->order, count) ||
	    !arena_array(&table->arena, table->is_percent, count))
		return -ENOMEM;
	for (struct row *row = table->held; row < table->held + MAX_HELD; row++)
		if (!arena_array(&table->arena, row->values, count) ||
		    !arena_array(&table->arena, row->shares, count) ||
		    !arena_array(&table->arena, row->status, count))
			return -ENOMEM;
	return 0;
}

static int table_begin(struct sink *sink)
{
	struct table *table = container_of(sink, struct table, writer.sink);
	struct writer *writer = &table->writer;
	size_t count = num_metrics(writer), placed;
	struct winsize size;

	if (allocate(table, count))
		return -ENOMEM;
	table->width = DEFAULT_WIDTH;
	if (!ioctl(fileno(writer->output->stream), TIOCGWINSZ, &size) && size.ws_col)
		table->width = size.ws_col;

	for (size_t m = 0; m < count; m++) {
		table->is_percent[m] = !strcmp(metric_of(writer, m)->unit, "percent");
		if (metric_of(writer, m)->kind == PERFCNTR_METRIC_COUNTER)
			table->order[table->num_counters++] = m;
	}
	placed = table->num_counters;
	for (size_t m = 0; m < count; m++)
		if (metric_of(writer, m)->kind != PERFCNTR_METRIC_COUNTER)
			table->order[placed++] = m;

	put_title(&writer->out, source_of(writer));
	put_char(&writer->out, '\n');
	return 0;
}

static void hold(struct table *table, const struct perfcntr_block *rows, size_t i)
{
	struct row *row = &table->held[table->num_held++];

	if (!table->num_rows++) {
		table->start_ns = sample_start_ns(rows, i);
		table->time_decimals = rows->duration_ns[i] < NSEC_PER_SEC / 1000 ? 6 : 4;
	}
	row->number = rows->row[i];
	row->end_ns = (int64_t)(rows->time_ns[i] - table->start_ns);
	row->duration_ns = rows->duration_ns[i];
	row->lost = rows->lost[i];
	row->undrained = is_undrained(rows, i);
	row->scope_text.count = 0;
	put_text(&row->scope_text, rows->scopes[i].name);
	row->scope = buffer_string(&row->scope_text, &table->writer.out);
	for (size_t m = 0, at = i; m < num_metrics(&table->writer); m++, at += rows->capacity) {
		row->values[m] = rows->values[at];
		row->status[m] = rows->status[at];
		row->shares[m] = share_of(rows, m, i);
	}
}

static int table_rows(struct sink *sink, const struct perfcntr_block *rows)
{
	struct table *table = container_of(sink, struct table, writer.sink);
	int err = 0;

	for (size_t i = 0; i < rows->num_samples && !err; i++) {
		hold(table, rows, i);
		if (table->num_held == MAX_HELD)
			layout_held(table);
		err = writer_row_done(&table->writer);
	}
	if (query_is_live(table->writer.sink.query))
		layout_held(table);
	return err ? err : writer_rows_done(&table->writer);
}

static void print_totals(struct table *table)
{
	const struct perfcntr_row *totals = perfcntr_rows_totals(table->writer.sink.query, 0);
	struct buffer *out = &table->writer.out;
	struct row *row = table->held;

	put_text(out, "\nTotals of ");
	put_extent(out, table->num_rows, totals->duration_ns, totals->lost);
	put_text(out, ":\n\n");
	for (size_t m = 0; m < totals->num_values; m++) {
		row->values[m] = totals->values[m];
		row->status[m] = totals->status[m];
		row->shares[m] = totals->shares[m];
	}
	layout_tall(table, row);
}

static bool wants_totals(const struct perfcntr_query *query)
{
	return query->source->from_device;
}

static int table_end(struct sink *sink)
{
	struct table *table = container_of(sink, struct table, writer.sink);

	if (!table->num_rows)
		put_text(&table->writer.out, "No rows.\n");
	else if (table->num_rows == 1 && table->num_held)
		layout_tall_row(table, table->held, true);
	else
		layout_held(table);
	layout_legend(table);
	if (wants_totals(sink->query) && table->num_rows > 1)
		print_totals(table);
	return writer_end(sink);
}

static void table_free(struct sink *sink)
{
	struct table *table = container_of(sink, struct table, writer.sink);

	for (struct row *row = table->held; row < table->held + MAX_HELD; row++)
		free(row->scope_text.at);
	grid_free(table->tall);
	grid_free(table->lines);
	free(table->text.at);
	perfcntr_arena_free(&table->arena);
	writer_free(sink);
}

const struct writer_format table_writer = {
	.ops = { .begin = table_begin, .rows = table_rows, .end = table_end, .free = table_free },
	.size = sizeof(struct table),
	.wants_totals = wants_totals,
};
