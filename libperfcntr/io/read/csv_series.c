// SPDX-License-Identifier: MIT
/*
 * A table with a column of names and a column of values, such as Snapdragon Profiler's realtime
 * export. Each name is a series. The file is read once for the names and again for the values.
 */
#include "csv.h"
#include "qualcomm.h"

#define VALUES "Value|Values|Val|Metric Value|MetricValue|Counter Value|CounterValue"
#define NAMES                                                                             \
	"Metric|Metric Name|MetricName|Counter|Counter Name|CounterName|Event|Event Name" \
	"|Variable"
#define OTHER_NAMES "Name|Key"

/* Neighbouring values are one row while these stay the same. */
#define ROW_KEYS                                                                             \
	"Timestamp|time|time_ns|elapsed_s|Date|ID|Index|Row|Sample|Frame|Run|Iteration|Step" \
	"|Kernel|Kernel Name"
#define MAX_ROW_KEYS 16

/* What is known of a name. */
struct member {
	uint64_t process; /* a hash of the first that had it */
	uint64_t last_row; /* from 1 */
};

struct series {
	struct names spellings;
	int name, value, process; /* columns of the table, or -1 */
	int keys[MAX_ROW_KEYS + 1];
	size_t num_keys;
	VECTOR(struct member) members; /* for each column of the source */
	bool has_row; /* the table's current one is still to be taken */
};

static int find_text(const struct table *table, const char *names)
{
	int column = table_find(table, names);

	return column >= 0 && column_is_text(&table->columns[column]) ? column : -1;
}

/* Under another heading, they are the only column of text that does not tell the rows apart. */
int series_name_column(const struct table *table)
{
	int found = find_text(table, NAMES), count = 0;

	if (table_find(table, VALUES) < 0)
		return -1;
	if (found < 0)
		found = find_text(table, OTHER_NAMES);
	if (found >= 0)
		return found;
	for (int i = 0; i < (int)table->width; i++) {
		if (column_is_text(&table->columns[i]) &&
		    !is_one_of(table->columns[i].name, ROW_KEYS "|Unit|Units")) {
			found = i;
			count++;
		}
	}
	return count == 1 ? found : -1;
}

static bool series_matches(const struct table *table)
{
	return series_name_column(table) >= 0;
}

static int column_of_row(struct csv *csv, struct series *series)
{
	const char *name = table_text(&csv->table, series->name);

	if (!*name)
		return input_fail(csv->reader.input, "the row has no name in column %s",
				  csv->table.columns[series->name].name);
	return qualcomm_column(&csv->reader, &series->spellings, name);
}

static int learn_name(struct csv *csv, struct series *series)
{
	uint64_t process = perfcntr_hash_name(table_text(&csv->table, series->process));
	int column = column_of_row(csv, series);

	if (column < 0)
		return -1;
	while (series->members.count <= (size_t)column)
		if (vector_push(&series->members, (struct member){ .process = process }))
			return -1;
	if (series->members.at[column].process != process && csv->scope != series->process)
		return input_fail_hint(csv->reader.input, PERFCNTR_HINT_SCOPE,
				       "%s comes from two processes, which column %s tells apart",
				       table_text(&csv->table, series->name),
				       csv->table.columns[series->process].name);
	return 0;
}

static int series_open(struct csv *csv)
{
	struct series *series = csv_new_state(csv, sizeof(*series));
	struct table *table = &csv->table;
	int more;

	if (!series)
		return -1;
	series->name = series_name_column(table);
	series->value = table_find(table, VALUES);
	series->process = table_find(table, "Process");
	if (series->process == series->name)
		series->process = -1;
	for (int i = 0; i < (int)table->width && series->num_keys < MAX_ROW_KEYS; i++)
		if (is_one_of(table->columns[i].name, ROW_KEYS))
			series->keys[series->num_keys++] = i;
	series->keys[series->num_keys++] = csv->scope;
	more = table_rewind(table, false) ? -1 : 1;
	while (more > 0 && (more = table_next(table)) > 0)
		if (learn_name(csv, series))
			return -1;
	return more;
}

static int series_define(struct csv *csv, struct perfcntr_catalog *catalog)
{
	const struct series *series = csv->state;

	return qualcomm_define(&csv->reader, &series->spellings, catalog);
}

static uint64_t key_of_row(const struct csv *csv, const struct series *series)
{
	uint64_t key = 0;

	for (size_t i = 0; i < series->num_keys; i++)
		key = hash_mix(key, perfcntr_hash_name(table_text(&csv->table, series->keys[i])));
	return key;
}

/* Returns 1 if the value is the next row's. */
static int take_value(struct csv *csv, struct series *series)
{
	struct reader *reader = &csv->reader;
	int column = column_of_row(csv, series), found;
	double value;

	if (column < 0)
		return -1;
	if (series->members.at[column].last_row == reader->next_row)
		return 1;
	series->members.at[column].last_row = reader->next_row;
	found = reader_wants(reader, column) ? table_number(&csv->table, series->value, &value) : 0;
	if (found > 0)
		reader_set(reader, column, value);
	return min(found, 0);
}

static int series_next(struct csv *csv)
{
	struct series *series = csv->state;
	int more = series->has_row ? 1 : csv->reader.next_row == 1 ? table_next(&csv->table) : 0;
	uint64_t key;

	if (more <= 0)
		return more;
	key = key_of_row(csv, series);
	if (reader_set_scope(&csv->reader, table_text(&csv->table, csv->scope), NULL))
		return -1;
	while (more > 0 && key_of_row(csv, series) == key) {
		int is_next = take_value(csv, series);

		if (is_next > 0)
			break;
		more = is_next ? -1 : table_next(&csv->table);
	}
	series->has_row = more > 0;
	return more < 0 ? -1 : 1;
}

static void series_free(struct csv *csv)
{
	struct series *series = csv->state;

	perfcntr_names_free(&series->spellings);
	free(series->members.at);
}

const struct csv_dialect series_dialect = {
	.matches = series_matches,
	.open = series_open,
	.define = series_define,
	.next = series_next,
	.free = series_free,
};
