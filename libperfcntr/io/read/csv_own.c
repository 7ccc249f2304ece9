// SPDX-License-Identifier: MIT
/* perfcntr's own CSV. */
#include <string.h>

#include "csv.h"
#include "own.h"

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
	DETAILS,
	NUM_BOOKKEEPING
};

static const char *const bookkeeping[NUM_BOOKKEEPING] = {
	"row",	"scope",     "time_ns", "duration_ns", "lost",
	"chip", "simulated", "drained", "status",      "details",
};

struct own_csv {
	int at[NUM_BOOKKEEPING]; /* columns of the table, or -1 */
	struct own own;
};

/* The writer puts a quote before text that a spreadsheet would take for a formula. */
static const char *unguarded(const char *text)
{
	return text + (*text == '\'');
}

/* A spreadsheet may write "true" in any language, so only a clear "false" passes as measured. */
static bool is_simulated(const struct table *table, int column)
{
	return column >= 0 && !is_one_of(table_text(table, column), "false|0");
}

static bool own_matches(const struct table *table)
{
	return table_find(table, "row") >= 0 && table_find(table, "scope") >= 0;
}

static int parse_details(const struct table *table, struct own_csv *state)
{
	const char *text = table_text(table, state->at[DETAILS]);
	struct object *details = &state->own.details;
	int err;

	object_clear(details);
	err = *text ? object_parse(details, text, strlen(text), JSON_DECODE_INT_AS_REAL) : 0;
	if (err == -EINVAL)
		return input_fail(
			table->input,
			"the column details is not whole JSON (%s); was the cell cut short?",
			details->error.text);
	return err ? -1 : 0;
}

/*
 * Finds the run's description. An old file has none, and only a scaled value shows that it has
 * several passes. A fault may leave the first rows without one, so this looks further.
 */
static int survey(struct csv *csv, struct own_csv *state)
{
	struct table *table = &csv->table;
	struct lookahead seen = { 0 };
	int more = table_rewind(table, false) ? -1 : table_next(table);

	if (more > 0 && state->at[SIMULATED] >= 0 &&
	    own_set_device(&csv->reader, &state->own, table_text(table, state->at[CHIP]),
			   is_simulated(table, state->at[SIMULATED])))
		return -1;
	while (more > 0 && !state->own.run) {
		if (parse_details(table, state))
			return -1;
		own_survey(&state->own);
		state->own.has_scaled |=
			!!strcasestr(table_text(table, state->at[STATUS]), "=scaled");
		more = look_further(&seen, table->input, SURVEY_BYTES) ? table_next(table) : 0;
	}
	return min(more, 0);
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

static bool is_bookkeeping(const struct own_csv *state, int column)
{
	for (int i = 0; i < NUM_BOOKKEEPING; i++)
		if (state->at[i] == column)
			return true;
	return false;
}

/*
 * Text in a column that the run declares is a damaged result. Other text is a user's remark and is
 * not shown, but it is offered too, so that no formula takes the place of a column of its name.
 */
static int add_column(struct csv *csv, const struct own_csv *state, int cell)
{
	const struct column *cells = &csv->table.columns[cell];
	const char *name = unguarded(cells->name);
	bool is_remark = column_is_text(cells) && !own_declares(&state->own, name);
	int column;

	/* A time of day must not hide the rows' lengths. */
	if (!*name || is_bookkeeping(state, cell) || (is_remark && is_one_of(name, PERFCNTR_TIME)))
		return 0;
	column = csv_add_column(csv, cell, name, QUANTITY_UNDECLARED);
	return is_remark ? min(column, 0) :
			   reader_list_column(&csv->reader, &csv->reader.source.outputs, column);
}

static int own_open(struct csv *csv)
{
	struct own_csv *state = csv_new_state(csv, sizeof(*state));
	struct reader *reader = &csv->reader;
	const struct table *table = &csv->table;

	if (!state)
		return -1;
	find_bookkeeping(table, state->at);
	if (state->at[DETAILS] >= 0 && table->columns[state->at[DETAILS]].has_numbers)
		state->at[DETAILS] = -1;
	if (csv->scope >= 0)
		state->at[SCOPE] = csv->scope;
	csv->scope = -1;
	reader->source.shape.timed = state->at[END] >= 0 && state->at[DURATION] >= 0;
	if (survey(csv, state))
		return -1;
	for (int i = 0; i < (int)table->width; i++)
		if (add_column(csv, state, i))
			return -1;
	if (own_declare(reader, &state->own, state->at[DURATION] >= 0, state->at[DRAINED] >= 0))
		return -1;
	if (state->own.hides_times)
		state->at[END] = state->at[DURATION] = -1;
	return 0;
}

static int define(struct csv *csv, struct perfcntr_catalog *catalog)
{
	return own_define(&csv->reader, &((struct own_csv *)csv->state)->own, catalog);
}

static int find_column(const struct reader *reader, const char *name)
{
	const struct strings *columns = &reader->source.columns.list;
	int column = perfcntr_names_find(&reader->source.columns, name);

	for (size_t i = 0; column < 0 && i < columns->count; i++)
		if (is_one_of(name, columns->at[i]))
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
		status = own_status(reader, equals + 1, length);
		if (status < 0)
			return -1;
		reader_mark(reader, column, status);
		name = after + (*after == ';');
	}
	return 0;
}

/* The details have the name again if it has blanks at an end. */
static const char *scope_name(const struct table *table, const struct own_csv *state)
{
	static const struct key key = KEY("scope");
	const struct member *padded;

	object_pick(&state->own.details, &key, 1, &padded);
	return padded ? member_text(padded) : unguarded(table_text(table, state->at[SCOPE]));
}

static int describe_sample(struct csv *csv, struct own_csv *state)
{
	const struct table *table = &csv->table;

	if (own_check_device(&csv->reader, &state->own, table_text(table, state->at[CHIP]),
			     is_simulated(table, state->at[SIMULATED])) ||
	    parse_details(table, state))
		return -1;
	return own_describe_sample(&csv->reader, &state->own, scope_name(table, state),
				   is_one_of(table_text(table, state->at[DRAINED]), "true|1"));
}

static int own_next(struct csv *csv)
{
	struct own_csv *state = csv->state;
	struct reader *reader = &csv->reader;
	struct perfcntr_block *block = reader->block;
	struct table *table = &csv->table;
	int more = csv_next_row(csv);

	if (more <= 0)
		return more;
	input_note_if_cut(reader->input);
	if (describe_sample(csv, state) ||
	    table_row_number(&csv->table, state->at[ROW], &block->row[reader->sample]) ||
	    table_integer(table, state->at[LOST], &block->lost[reader->sample]) < 0 ||
	    csv_set_duration(csv, state->at[DURATION], state->own.time) ||
	    csv_set_end(csv, state->at[END]))
		return -1;
	if (state->at[STATUS] < 0)
		return 1;
	return read_reasons(reader, (char *)unguarded(table_text(table, state->at[STATUS]))) ? -1 :
											       1;
}

static void own_free(struct csv *csv)
{
	own_release(&((struct own_csv *)csv->state)->own);
}

const struct csv_dialect own_dialect = {
	.matches = own_matches,
	.open = own_open,
	.define = define,
	.next = own_next,
	.free = own_free,
};
