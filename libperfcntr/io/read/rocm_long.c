// SPDX-License-Identifier: MIT
/*
 * rocprof's results with a row for each dispatch and counter. A dispatch's rows can be anywhere in
 * the file, so they are gathered in scratch files, and memory does not grow with their number.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "rocm.h"

#define MAX_DISPATCH_ID UINT32_MAX
#define SCOPE_BYTES 1024

/* What is known of a dispatch. Where scopes have names, SCOPE_BYTES of text follow the values. */
struct record {
	double seconds;
	uint64_t kernel; /* a hash of its name */
	double values[]; /* the wanted ones */
};

struct gather {
	struct rocm rocm;
	int name, value, kernel; /* columns of the table */
	FILE *rows; /* a record for each dispatch */
	FILE *index; /* sparse: at each dispatch's id, its row plus one */
	struct record *record;
	size_t record_size;
	uint64_t id, row; /* of the record in memory, if there are rows */
	uint64_t num_rows;
};

static bool long_matches(const struct table *table)
{
	return table_find(table, "Counter_Name") >= 0 && table_find(table, "Counter_Value") >= 0;
}

static int list_counters(struct csv *csv, const struct gather *gather)
{
	struct reader *reader = &csv->reader;
	struct table *table = &csv->table;
	int more = table_rewind(table, false) ? -1 : 1;

	while (more > 0 && (more = table_next(table)) > 0) {
		const char *name = table_text(table, gather->name);
		int column = perfcntr_names_find(&reader->source.columns, name);
		double value;

		if (!*name)
			return input_fail(reader->input, "the row names no counter");
		if (column < 0 &&
		    reader_list_column(reader, &reader->source.fallback,
				       reader_add_column(reader, name, QUANTITY_UNDECLARED)))
			return -1;
		if (table_number(table, gather->value, &value) < 0)
			return -1;
		if ((size_t)gather->value == table->width - 1)
			input_note_if_cut(reader->input);
	}
	return more;
}

static int long_open(struct csv *csv)
{
	struct gather *gather = csv_new_state(csv, sizeof(*gather));
	const struct table *table = &csv->table;

	if (!gather)
		return -1;
	gather->name = table_find(table, "Counter_Name");
	gather->value = table_find(table, "Counter_Value");
	gather->kernel = table_find(table, ROCM_KERNEL);
	if (table_find(table, ROCM_DISPATCH) < 0) {
		csv->reader.input->number = table->layout.header_line;
		return input_fail(csv->reader.input, "a row for each counter needs a column "
						     "Dispatch_Id, to show which belong together");
	}
	if (rocm_open(csv) || list_counters(csv, gather))
		return -1;
	for (int i = 0; i < (int)table->width; i++) {
		const struct column *cells = &table->columns[i];

		if (rocm_describes_dispatch(cells->name) && !column_is_text(cells) &&
		    csv_add_column(csv, i, cells->name, rocm_quantity(cells->name)) < 0)
			return -1;
	}
	return 0;
}

static int store(FILE *file, const void *bytes, size_t size, uint64_t place)
{
	errno = ENOSPC;
	if (pwrite(fileno(file), bytes, size, (off_t)(place * size)) == (ssize_t)size)
		return 0;
	perfcntr_fail_errno("cannot write to a temporary file in TMPDIR");
	return -1;
}

/* Leaves @bytes alone where the file does not reach. */
static int load(FILE *file, void *bytes, size_t size, uint64_t place)
{
	if (pread(fileno(file), bytes, size, (off_t)(place * size)) >= 0)
		return 0;
	perfcntr_fail_errno("cannot read a temporary file");
	return -1;
}

static int store_record(const struct gather *gather)
{
	if (!gather->num_rows)
		return 0;
	return store(gather->rows, gather->record, gather->record_size, gather->row);
}

static char *scope_of(const struct csv *csv, struct record *record)
{
	return (char *)&record->values[csv->reader.num_slots];
}

static uint64_t hash_kernel(const struct csv *csv, const struct gather *gather)
{
	return perfcntr_hash_name(table_text(&csv->table, gather->kernel));
}

/* A dispatch's first row says all that the file knows about it, but for the counts. */
static int begin_record(struct csv *csv, struct gather *gather)
{
	const struct reader *reader = &csv->reader;
	struct record *record = gather->record;

	for (size_t slot = 0; slot < reader->num_slots; slot++)
		record->values[slot] = NAN;
	for (size_t i = 0; i < csv->num_wanted; i++) {
		double value;
		int found = table_number(&csv->table, csv->wanted[i].cell, &value);

		if (found < 0)
			return -1;
		if (found)
			record->values[reader->slots[csv->wanted[i].column]] = value;
	}
	if (csv->scope >= 0)
		snprintf(scope_of(csv, record), SCOPE_BYTES, "%s",
			 table_text(&csv->table, csv->scope));
	record->kernel = hash_kernel(csv, gather);
	gather->row = gather->num_rows++;
	if (store(gather->index, &gather->num_rows, sizeof(gather->num_rows), gather->id))
		return -1;
	return rocm_read_dispatch(csv, &record->seconds);
}

static int switch_record(struct csv *csv, struct gather *gather)
{
	uint64_t id, row_plus_one = 0;

	if (csv_row_number(csv, gather->rocm.dispatch, &id))
		return -1;
	if (id > MAX_DISPATCH_ID)
		return input_fail(csv->reader.input,
				  "the dispatch's number is past the limit of %u", MAX_DISPATCH_ID);
	if (gather->num_rows && id == gather->id)
		return 0;
	gather->id = id;
	if (store_record(gather) || load(gather->index, &row_plus_one, sizeof(row_plus_one), id))
		return -1;
	if (!row_plus_one)
		return begin_record(csv, gather);
	gather->row = row_plus_one - 1;
	if (load(gather->rows, gather->record, gather->record_size, gather->row))
		return -1;
	/* Each pass numbers its dispatches anew, and threads may have taken turns differently. */
	if (gather->record->kernel != hash_kernel(csv, gather))
		return input_fail(csv->reader.input,
				  "dispatch %llu was another kernel above; "
				  "if these are separate runs, split the file",
				  (unsigned long long)id);
	return 0;
}

static int gather_count(struct csv *csv, struct gather *gather)
{
	const struct reader *reader = &csv->reader;
	const char *name = table_text(&csv->table, gather->name);
	int column = perfcntr_names_find(&reader->source.columns, name), found;
	double value, *place;

	if (!reader_wants(reader, column))
		return 0;
	found = table_number(&csv->table, gather->value, &value);
	if (found <= 0)
		return found;
	place = &gather->record->values[reader->slots[column]];
	if (!isnan(*place))
		return input_fail(
			reader->input,
			"dispatch %s has %s twice. If these are instances, name them "
			"%s[0], %s[1] and so on; if they are separate runs, split the file",
			table_text(&csv->table, gather->rocm.dispatch), name, name, name);
	*place = value;
	return 0;
}

static int gather_all(struct csv *csv, struct gather *gather)
{
	int more;

	gather->record_size = sizeof(*gather->record) + csv->reader.num_slots * sizeof(double) +
			      (csv->scope < 0 ? 0 : SCOPE_BYTES);
	gather->record = perfcntr_alloc(1, gather->record_size);
	gather->rows = gather->record ? scratch_open() : NULL;
	gather->index = gather->rows ? scratch_open() : NULL;
	if (!gather->index)
		return -1;
	while ((more = table_next(&csv->table)) > 0)
		if (switch_record(csv, gather) || gather_count(csv, gather))
			return -1;
	return more ? -1 : store_record(gather);
}

static int long_next(struct csv *csv)
{
	struct gather *gather = csv->state;
	struct reader *reader = &csv->reader;
	uint64_t row = reader->block->row[reader->sample];

	if (!gather->record && gather_all(csv, gather))
		return -1;
	if (row == gather->num_rows)
		return 0;
	if (load(gather->rows, gather->record, gather->record_size, row))
		return -1;
	reader_set_all(reader, gather->record->values);
	reader_set_seconds(reader, gather->rocm.time, gather->record->seconds);
	return csv->scope >= 0 && reader_set_scope(reader, scope_of(csv, gather->record), NULL) ?
		       -1 :
		       1;
}

static void long_free(struct csv *csv)
{
	struct gather *gather = csv->state;

	if (gather->rows)
		fclose(gather->rows);
	if (gather->index)
		fclose(gather->index);
	free(gather->record);
	rocm_free(csv);
}

const struct csv_dialect rocm_long_dialect = {
	.matches = long_matches,
	.open = long_open,
	.define = rocm_define,
	.next = long_next,
	.free = long_free,
};
