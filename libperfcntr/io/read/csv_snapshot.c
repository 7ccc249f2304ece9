// SPDX-License-Identifier: MIT
/* Snapdragon Profiler's export of a snapshot: a row for each call of a frame. */
#include "csv.h"
#include "qualcomm.h"

#define ABOUT_CALL "ID|Name|Parameters|Context|Thread"

struct snapshot {
	struct spellings spellings;
	int id;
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
	if (csv->scope < 0 && reader->opts.name_scopes)
		csv->scope = table_find(&csv->table, "Name");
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

static int snapshot_next(struct csv *csv)
{
	int more;

	while ((more = table_next(&csv->table)) > 0)
		if (is_measured_call(csv))
			return csv_take_row(csv) ? -1 : 1;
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
