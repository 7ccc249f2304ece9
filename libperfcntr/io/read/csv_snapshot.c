// SPDX-License-Identifier: MIT
/* Snapdragon Profiler's export of a snapshot: a row for each call of a frame. */
#include "csv.h"
#include "qualcomm.h"

#define ABOUT_CALL "ID|Name|Parameters|Context|Thread"

struct snapshot {
	struct spellings spellings;
	int id, name; /* columns of the table */
};

static bool snapshot_matches(const struct table *table)
{
	static const char *const needed[] = { "ID", "Name", "Parameters", "Context", "Thread" };

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (table_find(table, needed[i]) < 0)
			return false;
	return true;
}

static int snapshot_open(struct csv *csv)
{
	struct snapshot *snapshot = csv_new_state(csv, sizeof(*snapshot));
	struct reader *reader = &csv->reader;

	if (!snapshot)
		return -1;
	reader->source.shape.kind = PERFCNTR_SCOPE_KERNEL;
	snapshot->id = table_find(&csv->table, "ID");
	snapshot->name = table_find(&csv->table, "Name");
	if (csv->scope < 0 && reader->opts.name_scopes)
		csv->scope = snapshot->name;
	for (int i = 0; i < (int)csv->table.width; i++) {
		const struct column *cells = &csv->table.columns[i];
		int column;

		/* Text in a known metric is an error, since a gate would not miss the column. */
		if (!*cells->name || is_one_of(cells->name, ABOUT_CALL) ||
		    (column_is_text(cells) && !qualcomm_knows(cells->name)))
			continue;
		column = qualcomm_column(reader, &snapshot->spellings, cells->name);
		if (column < 0)
			return -1;
		csv->bindings[csv->num_bindings++] = (struct binding){ i, column };
		if (!reader->source.clocks_column && qualcomm_is_clocks(cells->name))
			reader->source.clocks_column = source_column(&reader->source, column);
	}
	return 0;
}

static int snapshot_define(struct csv *csv, struct perfcntr_catalog *catalog)
{
	const struct snapshot *snapshot = csv->state;

	return qualcomm_define(&csv->reader, &snapshot->spellings, catalog);
}

/* A marker has no ID, and repeats the sums of its calls. Calls that draw nothing have no values. */
static bool is_measured_call(const struct csv *csv)
{
	const struct snapshot *snapshot = csv->state;

	for (size_t i = 0; *table_text(&csv->table, snapshot->id) && i < csv->num_bindings; i++)
		if (*table_text(&csv->table, csv->bindings[i].cell))
			return true;
	return false;
}

/* The name is of this row alone, and not of a kernel that others may share. */
static int name_call(struct csv *csv)
{
	const struct snapshot *snapshot = csv->state;
	struct reader *reader = &csv->reader;
	char name[256];

	if (csv->scope >= 0 || !reader->source.name_each_row)
		return 0;
	snprintf(name, sizeof(name), "%.200s (ID %.40s)", table_text(&csv->table, snapshot->name),
		 table_text(&csv->table, snapshot->id));
	return perfcntr_block_set_scope(
		reader->block, reader->sample,
		&(struct perfcntr_scope){ .kind = PERFCNTR_SCOPE_ROW, .name = name });
}

static int snapshot_next(struct csv *csv)
{
	int more;

	while ((more = table_next(&csv->table)) > 0)
		if (is_measured_call(csv))
			return csv_take_row(csv) || name_call(csv) ? -1 : 1;
	return more;
}

static void snapshot_free(struct csv *csv)
{
	struct snapshot *snapshot = csv->state;

	spellings_free(&snapshot->spellings);
}

const struct csv_dialect snapshot_dialect = {
	.matches = snapshot_matches,
	.open = snapshot_open,
	.define = snapshot_define,
	.next = snapshot_next,
	.free = snapshot_free,
};
