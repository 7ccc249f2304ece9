// SPDX-License-Identifier: MIT
/* What --format csv writes. */
#include <string.h>

#include "csv.h"

enum {
	ROW,
	SCOPE,
	END,
	DURATION,
	LOST,
	CHIP,
	SIMULATED,
	DRAINED,
	STATUS,
	NUM_BOOKKEEPING
};

static const char *const bookkeeping[NUM_BOOKKEEPING] = {
	"row", "scope", "time_ns", "duration_ns", "lost", "chip", "simulated", "drained", "status",
};

struct own {
	int at[NUM_BOOKKEEPING]; /* columns of the table, or -1 */
	int time; /* the source's column, if it comes from the duration */
};

/* The writer puts a quote before text that a spreadsheet would take for a formula. */
static const char *unguarded(const char *text)
{
	return text + (*text == '\'');
}

/* A spreadsheet may have translated the word, and what is in doubt must not pass as measured. */
static bool is_simulated(const struct table *table, int column)
{
	return column >= 0 && !is_one_of(table_text(table, column), "false|0");
}

static bool own_matches(const struct table *table)
{
	return table_find(table, "row") >= 0 && table_find(table, "scope") >= 0;
}

/* What the writer repeats in each row about the whole run. */
static int describe_device(struct csv *csv, const struct own *own)
{
	struct source *source = &csv->reader.source;
	struct table *table = &csv->table;
	struct lookahead seen = { 0 };
	int more = table_rewind(table, false) ? -1 : table_next(table);

	if (more <= 0)
		return more;
	reader_set_device(&csv->reader, table_text(table, own->at[CHIP]),
			  is_simulated(table, own->at[SIMULATED]));
	/* A fault hides the mark of several passes, so the first row may lack it. */
	while (more > 0 && !source->hides_passes) {
		source->hides_passes = strcasestr(table_text(table, own->at[STATUS]), "=scaled");
		more = look_further(&seen, table->input, SURVEY_BYTES) ? table_next(table) : 0;
	}
	return more < 0 ? -1 : 0;
}

/* A metric may be named Lost, so case counts unless the whole header has had it changed. */
static void find_bookkeeping(const struct table *table, int *at)
{
	bool as_written = !strcmp(table->columns[table_find(table, "row")].name, "row");

	for (int i = 0; i < NUM_BOOKKEEPING; i++) {
		bool exact = as_written && !strchr(bookkeeping[i], '_');

		at[i] = exact ? -1 : table_find(table, bookkeeping[i]);
		for (int column = (int)table->width; exact && column--;)
			if (!strcmp(table->columns[column].name, bookkeeping[i]))
				at[i] = column;
	}
}

static bool is_bookkeeping(const struct own *own, int column)
{
	for (int i = 0; i < NUM_BOOKKEEPING; i++)
		if (own->at[i] == column)
			return true;
	return false;
}

static int own_open(struct csv *csv)
{
	struct own *own = csv->state = xcalloc(1, sizeof(*own));
	struct reader *reader = &csv->reader;
	const struct table *table = &csv->table;

	own->time = -1;
	find_bookkeeping(table, own->at);
	if (csv->scope >= 0)
		own->at[SCOPE] = csv->scope;
	csv->scope = -1;
	reader->source.timed = own->at[END] >= 0 && own->at[DURATION] >= 0;
	reader->source.frames = own->at[DRAINED] >= 0;
	for (int i = 0; i < (int)table->width; i++) {
		const struct column *cells = &table->columns[i];
		const char *name = unguarded(cells->name);
		int column;

		if (!*name || is_bookkeeping(own, i) || column_is_text(cells))
			continue;
		column = csv_add_column(csv, i, name,
					kind_among_results(name, cells->has_fractions));
		if (column < 0)
			return -1;
		reader_list_column(reader, &reader->source.outputs, column);
	}
	if (own->at[DURATION] >= 0 && names_find(&reader->columns, PERFCNTR_TIME) < 0)
		own->time = reader_add_column(reader, PERFCNTR_TIME, COLUMN_COUNT);
	return own->at[SIMULATED] < 0 ? 0 : describe_device(csv, own);
}

static int find_column(const struct reader *reader, const char *name)
{
	const struct strings *columns = &reader->columns.list;
	int column = names_find(&reader->columns, name);

	for (size_t i = 0; column < 0 && i < columns->count; i++)
		if (is_one_of(name, columns->items[i]))
			column = (int)i;
	return column;
}

/*
 * Reads "NAME=reason;NAME=reason". A name may itself hold '=' and ';', so each way of cutting it
 * is tried until a column has that name.
 */
static int read_reasons(struct reader *reader, char *text)
{
	char *name = text;

	for (char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
		size_t length = strcspn(equals + 1, ";=");
		char *after = equals + 1 + length;
		int column, status;

		if (*after == '=')
			continue;
		*equals = '\0';
		column = find_column(reader, name);
		if (column < 0 && strchr(name, ';'))
			column = find_column(reader, strrchr(name, ';') + 1);
		*equals = '=';
		/* The user may have deleted the column. */
		if (column < 0)
			continue;
		status = reader_status(reader, equals + 1, length);
		if (status < 0)
			return -1;
		reader_mark(reader, column, status);
		name = after + (*after == ';');
	}
	return 0;
}

static int check_device(struct csv *csv, const struct own *own)
{
	const struct table *table = &csv->table;

	return reader_check_device(&csv->reader, table_text(table, own->at[CHIP]),
				   is_simulated(table, own->at[SIMULATED]));
}

static int own_next(struct csv *csv)
{
	const struct own *own = csv->state;
	struct reader *reader = &csv->reader;
	struct perfcntr_block *block = reader->batch->block;
	struct table *table = &csv->table;
	int more = csv_next_row(csv);

	if (more <= 0)
		return more;
	input_note_if_cut(reader->input);
	if (check_device(csv, own) ||
	    csv_row_number(csv, own->at[ROW], &block->row[reader->sample]) ||
	    table_integer(table, own->at[LOST], &block->lost[reader->sample]) < 0 ||
	    csv_set_duration(csv, own->at[DURATION], own->time) || csv_set_end(csv, own->at[END]))
		return -1;
	if (reader->batch->drained)
		reader->batch->drained[reader->sample] =
			is_one_of(table_text(table, own->at[DRAINED]), "true|1");
	reader_set_scope(reader, unguarded(table_text(table, own->at[SCOPE])));
	if (own->at[STATUS] < 0)
		return 1;
	return read_reasons(reader, (char *)unguarded(table_text(table, own->at[STATUS]))) ? -1 : 1;
}

const struct csv_dialect own_dialect = {
	.matches = own_matches,
	.open = own_open,
	.next = own_next,
};
