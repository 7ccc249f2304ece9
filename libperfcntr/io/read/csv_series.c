// SPDX-License-Identifier: MIT
/*
 * A table with a column of names and a column of values, such as Snapdragon Profiler's realtime
 * export. Each name is a series.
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

#define UNITS "Unit|Units|Metric Unit"

/* A name that comes with two values in one of these columns is two things, and no single series. */
static const struct {
	const char *headings, *plural;
} qualifiers[] = {
	{ "Process", "processes" },
	{ "Category", "categories" },
	{ UNITS, "units" },
};

#define NUM_QUALIFIERS ARRAY_SIZE(qualifiers)

/* What is known of a name. */
struct name {
	uint64_t qualifiers[NUM_QUALIFIERS]; /* hashes of those that it first came with */
	uint64_t last_row; /* from 1 */
	const char *fault; /* the first that its lines had; an error if it is wanted */
	enum perfcntr_hint hint;
};

/* In the spool, a row is its scope and then its values. */
struct series {
	struct spellings spellings;
	int name, value, unit, qualifiers[NUM_QUALIFIERS]; /* columns of the table, or -1 */
	int keys[MAX_ROW_KEYS + 1];
	size_t num_keys;
	VECTOR(struct name) names; /* for each column of the source */
	uint64_t num_rows, key; /* a hash of the last row's keys */
	int last_column; /* the source's, for the name on the line above; or -1 */
	bool stands_alone; /* no other name may join the last row */
	struct spooled_text scope;
};

static int find_text(const struct table *table, const char *names)
{
	int column = table_find(table, names);

	return column >= 0 && column_is_text(&table->columns[column]) ? column : -1;
}

/* Beside a column such as Metric, the only column of numbers needs no known heading. */
static int find_values(const struct table *table)
{
	int found = table_find(table, VALUES), count = 0;

	if (found >= 0 || find_text(table, NAMES) < 0)
		return found;
	for (int i = 0; i < (int)table->width; i++) {
		if (table->columns[i].has_numbers && !is_one_of(table->columns[i].name, ROW_KEYS)) {
			found = i;
			count++;
		}
	}
	/* With a time line, such rows are events that took time, and the table is a plain one. */
	return count == 1 && table_find(table, "time|elapsed_s|duration_ns") < 0 ? found : -1;
}

/* Without a known heading, the names are in the only column of text that is no key or unit. */
int series_name_column(const struct table *table)
{
	int found = find_text(table, NAMES), count = 0;

	if (find_values(table) < 0)
		return -1;
	if (found < 0)
		found = find_text(table, OTHER_NAMES);
	if (found >= 0)
		return found;
	for (int i = 0; i < (int)table->width; i++) {
		if (column_is_text(&table->columns[i]) &&
		    !is_one_of(table->columns[i].name, ROW_KEYS "|" UNITS)) {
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

/* Returns the source's column for the name on the current line. */
static int learn_name(struct csv *csv, struct series *series)
{
	const struct table *table = &csv->table;
	const char *name = table_text(table, series->name);
	int column;

	if (!*name)
		return input_fail(csv->reader.input, "the row has no name in column %s",
				  table->columns[series->name].name);
	column = qualcomm_column(&csv->reader, &series->spellings, name);
	if (column < 0)
		return -1;
	while (series->names.count <= (size_t)column)
		if (vector_push(&series->names, (struct name){ 0 }))
			return -1;
	return column;
}

static int check_qualifiers(const struct csv *csv, const struct series *series, struct name *name)
{
	const struct table *table = &csv->table;

	for (size_t i = 0; i < NUM_QUALIFIERS; i++) {
		int cell = series->qualifiers[i];
		uint64_t hash = hash_cell(table, cell);

		if (name->last_row && name->qualifiers[i] != hash)
			return input_fail_hint(table->input, PERFCNTR_HINT_SCOPE,
					       "%s comes with two %s, which column %s tells apart",
					       table_text(table, series->name),
					       qualifiers[i].plural, table->columns[cell].name);
		name->qualifiers[i] = hash;
	}
	return 0;
}

static int end_row(struct csv *csv, const struct series *series)
{
	return series->num_rows ? spool_write_value(&csv->reader.spool, SPOOL_END, 0, 0) : 0;
}

/*
 * A row ends where a name comes again, or a key changes. In a table that is sorted by name, as in
 * "a a b b", the last a is next to the first b but does not belong with it.
 */
static int begin_row_if_new(struct csv *csv, struct series *series, int column)
{
	const struct name *name = &series->names.at[column];
	uint64_t key = 0;

	for (size_t i = 0; i < series->num_keys; i++)
		key = hash_mix(key, hash_cell(&csv->table, series->keys[i]));
	if (key == series->key && name->last_row != series->num_rows && !series->stands_alone)
		return 0;
	series->stands_alone = key == series->key && column == series->last_column;
	if (end_row(csv, series))
		return -1;
	series->key = key;
	series->num_rows++;
	return spool_write_text(&csv->reader.spool, table_text(&csv->table, csv->scope));
}

/* As table_number(). */
static int read_value(struct csv *csv, const struct series *series, struct name *name,
		      double *value)
{
	return check_qualifiers(csv, series, name) ?
		       -1 :
		       table_number(&csv->table, series->value, value);
}

static int take_line(struct csv *csv, struct series *series)
{
	int column = learn_name(csv, series), found;
	struct name *name;
	double value;

	if (column < 0)
		return -1;
	name = &series->names.at[column];
	if (!name->last_row && series->unit >= 0)
		reader_state_unit(&csv->reader, column, table_text(&csv->table, series->unit));
	if (begin_row_if_new(csv, series, column))
		return -1;
	found = name->fault ? 0 : read_value(csv, series, name, &value);
	name->last_row = series->num_rows;
	series->last_column = column;
	if (found >= 0)
		return found ? spool_write_value(&csv->reader.spool, column, 0, value) : 0;
	name->hint = perfcntr_last_hint();
	name->fault = arena_string(&csv->reader.source.arena, perfcntr_last_error());
	return name->fault ? 0 : -1;
}

/* Whether some name comes with two texts in a column, among the first rows. Returns 1, 0 or -1. */
static int varies_for_a_name(struct table *table, int name_column, int column)
{
	struct lookahead seen = { 0 };
	struct names names = { 0 };
	VECTOR(uint64_t) texts = { 0 };
	int more = table_rewind(table, false) ? -1 : 1;
	bool varies = false;

	while (more > 0 && !varies && (more = table_next(table)) > 0) {
		int name = perfcntr_names_add(&names, table_text(table, name_column));
		uint64_t text = hash_cell(table, column);

		if (name < 0 || ((size_t)name >= texts.count && vector_push(&texts, text)))
			more = -1;
		else
			varies = texts.at[name] != text;
		if (!look_further(&seen, table->input, SURVEY_BYTES))
			break;
	}
	perfcntr_names_free(&names);
	free(texts.at);
	return more < 0 ? -1 : varies;
}

static bool has_role(const struct series *series, int column)
{
	for (size_t i = 0; i < NUM_QUALIFIERS; i++)
		if (column == series->qualifiers[i])
			return true;
	return column == series->name || column == series->value;
}

/* Text that is no part of a name's description, such as a pass or a test, labels the rows. */
static int find_keys(struct csv *csv, struct series *series)
{
	struct table *table = &csv->table;
	int num_tried = 0;

	for (int i = 0; i < (int)table->width && series->num_keys < MAX_ROW_KEYS; i++) {
		int is_key = is_one_of(table->columns[i].name, ROW_KEYS);

		if (!is_key && table->columns[i].has_text && !has_role(series, i) &&
		    num_tried++ < MAX_ROW_KEYS)
			is_key = varies_for_a_name(table, series->name, i);
		if (is_key < 0)
			return -1;
		if (is_key)
			series->keys[series->num_keys++] = i;
	}
	series->keys[series->num_keys++] = csv->scope;
	return 0;
}

static int series_open(struct csv *csv)
{
	struct series *series = csv_new_state(csv, sizeof(*series));
	struct table *table = &csv->table;
	int more;

	if (!series)
		return -1;
	series->last_column = -1;
	series->name = series_name_column(table);
	series->value = find_values(table);
	series->unit = table_find(table, UNITS);
	for (size_t i = 0; i < NUM_QUALIFIERS; i++) {
		int cell = table_find(table, qualifiers[i].headings);

		series->qualifiers[i] = cell == series->name || cell == csv->scope ? -1 : cell;
	}
	more = find_keys(csv, series) || table_rewind(table, false) ? -1 : 1;
	while (more > 0 && (more = table_next(table)) > 0)
		if (take_line(csv, series))
			return -1;
	return more ? -1 : end_row(csv, series);
}

static int series_define(struct csv *csv, struct perfcntr_catalog *catalog)
{
	const struct series *series = csv->state;

	return qualcomm_define(&csv->reader, &series->spellings, catalog);
}

static int report_faults(const struct reader *reader, const struct series *series)
{
	for (size_t column = 0; column < series->names.count; column++) {
		const struct name *name = &series->names.at[column];

		if (name->fault && reader_wants(reader, (int)column)) {
			(void)perfcntr_fail_hint(EINVAL, name->hint, "%s", name->fault);
			return -1;
		}
	}
	return 0;
}

static int series_next(struct csv *csv)
{
	struct series *series = csv->state;
	struct reader *reader = &csv->reader;
	struct spooled_value record;
	int more;

	if (spool_at_end(&reader->spool))
		return 0;
	if ((reader->next_row == 1 && report_faults(reader, series)) ||
	    spool_read_text(&reader->spool, &series->scope) ||
	    reader_set_scope(reader, series->scope.at, NULL))
		return -1;
	while ((more = spool_read_value(&reader->spool, &record)) > 0)
		reader_set(reader, record.column, record.value);
	return more < 0 ? -1 : 1;
}

static void series_free(struct csv *csv)
{
	struct series *series = csv->state;

	spellings_free(&series->spellings);
	free(series->names.at);
	free(series->scope.at);
}

const struct csv_dialect series_dialect = {
	.matches = series_matches,
	.open = series_open,
	.define = series_define,
	.next = series_next,
	.free = series_free,
};
