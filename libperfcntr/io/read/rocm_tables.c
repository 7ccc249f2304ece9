// SPDX-License-Identifier: MIT
/*
 * ROCm's results that must be regrouped by dispatch: those with a row for each dispatch and
 * counter, those that join several passes side by side, and several files of any layout.
 */
#include <string.h>

#include "dispatches.h"
#include "name_cache.h"
#include "rocm.h"
#include "rocm_repeat.h"
#include "rocpd.h"

#define COUNTER_NAME "Counter_Name"
#define COUNTER_VALUE "Counter_Value"

struct tables {
	struct rocm first; /* its device is the source's */
	struct dispatches *dispatches;
	int time; /* the source's column, or -1 */
	unsigned int num_files;
};

/* A column of numbers in a table. */
struct field {
	int cell, column;
	uint32_t part; /* which of the joined runs a counter is from */
};

/* The table that is being read. */
struct feed {
	struct reader *reader;
	struct tables *tables;
	struct rocm *rocm;
	int name, value, guid, scope; /* its columns, or -1 */
	VECTOR(struct field) described, counters;
	uint32_t num_parts;
	struct name_cache columns; /* of the names in a long table */
	struct model_row model;

	/* The last row's process, and what identifies it; -1 before the first row. */
	int process;
	int32_t pid;
	uint64_t guid_hash;
};

static bool is_long(const struct table *table)
{
	return table_find(table, COUNTER_NAME) >= 0 && table_find(table, COUNTER_VALUE) >= 0;
}

static bool tables_match(const struct table *table)
{
	bool is_joined = false;

	for (size_t i = 0; i < table->width; i++)
		is_joined |= rocm_joined_run(table->columns[i].name) > 0;
	/* With no sign of ROCm, names and values are series. */
	if (is_long(table))
		return table_find(table, ROCM_DISPATCH "|" ROCM_KERNEL) >= 0;
	return is_joined && rocm_is_wide(table);
}

/* Text in an instance such as TCC_HIT[3] is damage: a sum without it would be too small. */
static bool is_remark(const struct column *cells)
{
	const char *bracket = strrchr(cells->name, '[');

	return column_is_text(cells) && !(bracket && is_digit(bracket[1]));
}

/* rocprofiler-compute puts each run's counters after its copy of a column such as wave_size. */
static int add_fields(struct feed *feed)
{
	const struct table *table = feed->rocm->table;
	unsigned long run = 0;

	feed->num_parts = 1;
	for (int i = 0; i < (int)table->width; i++) {
		const char *name = table->columns[i].name;
		bool describes = rocm_describes_dispatch(name);
		unsigned long joined = feed->name < 0 ? rocm_joined_run(name) : 0;
		struct field field = { i, 0, feed->num_parts - 1 };

		if (joined && joined != run) {
			run = joined;
			feed->num_parts++;
		}
		if (!*name || is_remark(&table->columns[i]) || i == feed->guid ||
		    (!describes && feed->name >= 0))
			continue;
		field.column = describes ?
				       reader_add_column(feed->reader, name, rocm_quantity(name)) :
				       reader_show_column(feed->reader, name, QUANTITY_UNDECLARED);
		if (field.column < 0 || (describes ? vector_push(&feed->described, field) :
						     vector_push(&feed->counters, field)))
			return -1;
	}
	return 0;
}

static int read_cell(const struct feed *feed, int cell, double *value)
{
	struct table *table = feed->rocm->table;
	int found = table_number(table, cell, value);

	if (!found)
		*value = NAN;
	return min(found, 0);
}

static int find_process(struct feed *feed, int32_t pid)
{
	const struct table *table = feed->rocm->table;
	uint64_t guid_hash = hash_cell(table, feed->guid);
	char key[128];

	if (feed->process >= 0 && pid == feed->pid && guid_hash == feed->guid_hash)
		return feed->process;
	feed->pid = pid;
	feed->guid_hash = guid_hash;
	snprintf(key, sizeof(key), "%u %d %s", feed->tables->num_files, pid,
		 table_text(table, feed->guid));
	feed->process = dispatches_process(feed->tables->dispatches, table->input, key, pid,
					   table_text(table, feed->rocm->agent));
	return feed->process;
}

static int read_execution(struct feed *feed, struct execution *execution)
{
	struct rocm *rocm = feed->rocm;
	struct table *table = rocm->table;
	int32_t pid = rocm_pid(rocm);
	int process;

	if (table_row_number(table, rocm->dispatch, &execution->id) || rocm_check_agent(rocm) ||
	    rocm_read_times(rocm, &execution->begin_ns, &execution->end_ns))
		return -1;
	if (execution->id > MAX_DISPATCH_ID)
		return input_fail(table->input, "the dispatch's number is past the limit of %u",
				  MAX_DISPATCH_ID);
	process = find_process(feed, pid);
	execution->process = process;
	execution->kernel = hash_cell(table, rocm->kernel);
	execution->mean_times = feed->num_parts > 1;
	/* With neither pids nor times, only a second header shows where another pass begins. */
	execution->part = pid || execution->end_ns ? 0 : table->num_repeated_headers;
	execution->part *= feed->num_parts;
	return min(process, 0);
}

static int begin_execution(struct feed *feed, const struct execution *execution)
{
	struct dispatches *dispatches = feed->tables->dispatches;
	const struct table *table = feed->rocm->table;
	int is_new = dispatches_begin(dispatches, execution, table_text(table, feed->scope),
				      table->input->number);

	for (size_t i = 0; is_new > 0 && i < feed->described.count; i++) {
		const struct field *field = &feed->described.at[i];
		double value;

		if (read_cell(feed, field->cell, &value) ||
		    dispatches_describe(dispatches, field->column, value))
			return -1;
	}
	return min(is_new, 0);
}

static int add_count(struct feed *feed, int cell, int column)
{
	double value;

	if (column < 0 || read_cell(feed, cell, &value))
		return -1;
	return dispatches_add(feed->tables->dispatches, column, value);
}

/* The column for a counter that a long table names. */
static int find_counter(struct feed *feed, const char *text, size_t length)
{
	const int *known = name_cache_find(&feed->columns, text, length);
	char *name;
	int column;

	if (known)
		return *known;
	name = perfcntr_alloc(length + 1, 1);
	if (!name)
		return -1;
	column = reader_show_column(feed->reader, memcpy(name, text, length), QUANTITY_UNDECLARED);
	free(name);
	if (column < 0 || name_cache_add(&feed->columns, text, length, &column, sizeof(column)))
		return -1;
	return column;
}

static int take_row(struct feed *feed)
{
	const struct table *table = feed->rocm->table;
	const char *name = table_text(table, feed->name);
	struct execution execution = { 0 };
	uint32_t first_part;

	input_note_if_cut(table->input);
	if (feed->name >= 0 && !*name)
		return input_fail(table->input, "the row names no counter");
	if (read_execution(feed, &execution) || begin_execution(feed, &execution))
		return -1;
	if (feed->name >= 0)
		return add_count(feed, feed->value, find_counter(feed, name, strlen(name)));
	first_part = execution.part;
	for (size_t i = 0; i < feed->counters.count; i++) {
		const struct field *field = &feed->counters.at[i];
		bool begins_part = execution.part != first_part + field->part;

		execution.part = first_part + field->part;
		/* Only the row's first part needs a description or a scope. */
		if ((begins_part && dispatches_begin(feed->tables->dispatches, &execution, "",
						     table->input->number) < 0) ||
		    add_count(feed, field->cell, field->column))
			return -1;
	}
	return 0;
}

/* Takes the lines that only add a counter to the last row, and goes to the next other row. */
static int next_row(struct feed *feed)
{
	struct table *table = feed->rocm->table;
	struct repeat repeat;
	int more;

	while ((more = model_read_repeat(&feed->model, table, &repeat)) > 0) {
		int column = find_counter(feed, repeat.name, repeat.length);

		input_note_if_cut(table->input);
		if (column < 0 || dispatches_add(feed->tables->dispatches, column, repeat.value))
			return -1;
	}
	return more < 0 ? -1 : model_read(&feed->model, table, feed->name, feed->value);
}

static int check_header(struct table *table)
{
	table->input->number = table->layout.header_line;
	if (!is_long(table) && !rocm_is_wide(table))
		return input_fail(table->input, ROCM_ONLY ", and this table is not one of them");
	if (table_find(table, ROCM_DISPATCH) < 0)
		return input_fail(table->input, "a row for each counter needs a column "
						"Dispatch_Id, to show which belong together");
	return 0;
}

static int read_table(struct csv *csv, struct table *table, struct rocm *rocm)
{
	struct reader *reader = &csv->reader;
	struct feed feed = { .reader = reader, .tables = csv->state, .rocm = rocm, .process = -1 };
	int more;

	if (check_header(table) || table_find_scope(table, reader->opts.scope_column, &feed.scope))
		return -1;
	more = rocm_open(rocm, table, reader);
	if (more <= 0)
		return more;
	feed.name = is_long(table) ? table_find(table, COUNTER_NAME) : -1;
	feed.value = table_find(table, COUNTER_VALUE);
	feed.guid = table_find(table, "Guid");
	if (feed.scope < 0 && reader->opts.name_scopes)
		feed.scope = rocm->kernel;
	if (rocm->begin >= 0 && rocm->end >= 0) {
		feed.tables->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
		if (feed.tables->time < 0)
			return -1;
	}
	if (add_fields(&feed))
		more = -1;
	while (more > 0)
		more = take_row(&feed) ? -1 : next_row(&feed);
	feed.tables->num_files++;
	free(feed.described.at);
	free(feed.counters.at);
	free(feed.model.line.at);
	name_cache_free(&feed.columns);
	return more;
}

static struct input *open_table(const char *path)
{
	struct input *input = input_open(path);

	if (!input || !input_starts_with(input, SQLITE_MAGIC))
		return input;
	input_close(input);
	input = NULL;
	if (!rocpd_export_counters(path, &input))
		(void)perfcntr_fail(EINVAL, "%s: " ROCM_ONLY, path);
	return input;
}

static int read_file(struct csv *csv, const char *path)
{
	const struct tables *tables = csv->state;
	struct input *input = open_table(path);
	struct rocm rocm = { 0 };
	struct table table;
	int failed;

	if (!input)
		return -1;
	failed = table_open(&table, input, reader_decimal(&csv->reader)) ||
		 read_table(csv, &table, &rocm);
	if (!failed && rocm_devices_differ(&tables->first, &rocm))
		failed = perfcntr_fail(EINVAL,
				       "%s is from another kind of GPU than %s, and needs other "
				       "constants; read them one at a time",
				       path, csv->reader.input->name);
	rocm_free_device(&rocm);
	table_close(&table);
	input_close(input);
	return failed ? -1 : 0;
}

static int tables_open(struct csv *csv)
{
	struct tables *tables = csv_new_state(csv, sizeof(*tables));
	struct reader *reader = &csv->reader;

	if (!tables)
		return -1;
	tables->time = -1;
	tables->dispatches = dispatches_new(reader);
	if (!tables->dispatches || read_table(csv, &csv->table, &tables->first))
		return -1;
	for (const char *const *path = reader->opts.more_paths; path && *path; path++)
		if (read_file(csv, *path))
			return -1;
	if (!reader->source.fallback.count && tables->time >= 0 &&
	    reader_list_column(reader, &reader->source.fallback, tables->time))
		return -1;
	return dispatches_finish(tables->dispatches);
}

static int tables_next(struct csv *csv)
{
	const struct tables *tables = csv->state;

	return dispatches_next(tables->dispatches, tables->time);
}

static void tables_free(struct csv *csv)
{
	struct tables *tables = csv->state;

	dispatches_free(tables->dispatches);
	rocm_free_device(&tables->first);
}

const struct csv_dialect rocm_tables_dialect = {
	.matches = tables_match,
	.open = tables_open,
	.define = rocm_define,
	.next = tables_next,
	.free = tables_free,
};
