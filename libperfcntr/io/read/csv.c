// SPDX-License-Identifier: MIT
#include "csv.h"

int csv_add_column(struct csv *csv, int cell, const char *name, enum quantity quantity)
{
	int column = reader_add_column(&csv->reader, name, quantity);

	if (column >= 0)
		csv->bindings[csv->num_bindings++] = (struct binding){ cell, column };
	return column;
}

static int read_values(struct csv *csv)
{
	struct reader *reader = &csv->reader;
	/* Copies, since the compiler would read each again after every store of a status. */
	const int *cells = csv->wanted_cells, *slots = csv->wanted_slots;
	const struct split_row row = csv->table.row;
	double *values = reader->block->values + reader->sample;
	uint8_t *status = reader->block->status + reader->sample;
	size_t capacity = reader->block->capacity, count = csv->num_wanted;

	if (row.numbers &&
	    (!row.needs_point || decimal_known(&csv->table.decimal) == DECIMAL_POINT)) {
		for (size_t i = 0; i < count; i++) {
			values[slots[i] * capacity] = row.numbers[i];
			status[slots[i] * capacity] =
				isnan(row.numbers[i]) ? PERFCNTR_MISSING_INPUT : PERFCNTR_OK;
		}
		return 0;
	}
	for (size_t i = 0; i < count; i++) {
		double value;
		int found = cell_digits(&row.at[cells[i]], &value) ?
				    1 :
				    table_number(&csv->table, cells[i], &value);

		if (found < 0)
			return -1;
		if (found) {
			values[slots[i] * capacity] = value;
			status[slots[i] * capacity] = PERFCNTR_OK;
		}
	}
	return 0;
}

int csv_take_row(struct csv *csv)
{
	if (read_values(csv))
		return -1;
	return csv->scope < 0 ?
		       0 :
		       reader_set_scope(&csv->reader, table_text(&csv->table, csv->scope), NULL);
}

int csv_next_row(struct csv *csv)
{
	int more = table_next(&csv->table);

	return more > 0 && csv_take_row(csv) ? -1 : more;
}

int csv_set_duration(struct csv *csv, int cell, int time_column)
{
	struct reader *reader = &csv->reader;
	uint64_t *duration_ns = &reader->block->duration_ns[reader->sample];
	int found = table_integer(&csv->table, cell, duration_ns);

	if (found > 0)
		reader_set(reader, time_column, (double)*duration_ns / 1e9);
	return found < 0 ? -1 : 0;
}

int csv_set_end(struct csv *csv, int cell)
{
	struct perfcntr_block *block = csv->reader.block;
	uint64_t *end_ns = &block->time_ns[csv->reader.sample];
	int found = table_timestamp(&csv->table, cell, end_ns);

	if (!found && csv->reader.source.shape.timed)
		*end_ns = csv->end_ns + block->duration_ns[csv->reader.sample];
	csv->end_ns = *end_ns;
	return found < 0 ? -1 : 0;
}

static int csv_open(struct reader *reader)
{
	static const struct csv_dialect *const dialects[] = {
		&own_dialect,	   &rocm_tables_dialect, &rocm_wide_dialect,
		&snapshot_dialect, &series_dialect,
	};
	struct csv *csv = (struct csv *)reader;

	if (table_open(&csv->table, reader->input, reader_decimal(reader)) ||
	    table_find_scope(&csv->table, reader->opts.scope_column, &csv->scope))
		return -1;
	/* With an alias, a cell is bound twice. */
	if (!arena_array(&reader->source.arena, csv->bindings, 2 * csv->table.width) ||
	    !arena_array(&reader->source.arena, csv->wanted_cells, 2 * csv->table.width) ||
	    !arena_array(&reader->source.arena, csv->wanted_slots, 2 * csv->table.width))
		return -1;
	csv->dialect = &plain_dialect;
	for (size_t i = ARRAY_SIZE(dialects); i--;)
		if (dialects[i]->matches(&csv->table))
			csv->dialect = dialects[i];
	/* A user who labels the rows by the column of names wants no series. */
	if (csv->dialect == &series_dialect && csv->scope == series_name_column(&csv->table))
		csv->dialect = &plain_dialect;
	if (reader->opts.more_paths && *reader->opts.more_paths)
		csv->dialect = &rocm_tables_dialect;
	return csv->dialect->open(csv);
}

static int csv_define(struct reader *reader, struct perfcntr_catalog *catalog)
{
	struct csv *csv = (struct csv *)reader;

	return csv->dialect->define ? csv->dialect->define(csv, catalog) : 0;
}

static int csv_start(struct reader *reader)
{
	struct csv *csv = (struct csv *)reader;
	bool *bound = perfcntr_alloc(reader->num_slots, sizeof(*bound));
	int failed = !bound ? -1 : table_rewind(&csv->table, true);

	for (size_t i = 0; i < csv->num_bindings && !failed; i++) {
		int column = csv->bindings[i].column;

		if (!reader_wants(reader, column))
			continue;
		if (bound[reader->slots[column]])
			failed = input_fail(reader->input, "two columns are named %s; rename one",
					    source_column(&reader->source, column));
		bound[reader->slots[column]] = true;
		csv->wanted_cells[csv->num_wanted] = csv->bindings[i].cell;
		csv->wanted_slots[csv->num_wanted++] = reader->slots[column];
	}
	free(bound);
	/* A dialect that binds no column has read all of the file while opening. */
	if (failed || !csv->num_bindings || csv->table.width > READ_AHEAD_MAX_WIDTH)
		return failed;
	return read_ahead_start(reader->input, csv->table.layout.delimiter, csv->wanted_cells,
				csv->num_wanted, &csv->table.ahead);
}

static int csv_next(struct reader *reader)
{
	struct csv *csv = (struct csv *)reader;

	return csv->dialect->next(csv);
}

static void csv_free_state(struct reader *reader)
{
	struct csv *csv = (struct csv *)reader;

	if (csv->state && csv->dialect->free)
		csv->dialect->free(csv);
	table_close(&csv->table);
}

const struct reader_format csv_format = {
	.size = sizeof(struct csv),
	.open = csv_open,
	.define = csv_define,
	.start = csv_start,
	.next = csv_next,
	.free = csv_free_state,
};
