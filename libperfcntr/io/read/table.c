// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "table.h"

#define CASE_BIT ('a' ^ 'A')

static int fold(char c)
{
	return c == ' ' || c == '-' ? '_' : tolower((unsigned char)c);
}

bool is_one_of(const char *name, const char *names)
{
	do {
		const char *rest = name;

		for (; *names && *names != '|' && fold(*rest) == fold(*names); names++)
			rest++;
		if (!*rest && (!*names || *names == '|'))
			return true;
		names = strchrnul(names, '|');
	} while (*names++);
	return false;
}

int table_find(const struct table *table, const char *names)
{
	for (size_t i = 0; i < table->width; i++)
		if (is_one_of(table->columns[i].name, names))
			return (int)i;
	return -1;
}

int table_find_scope(struct table *table, const char *name, int *column)
{
	*column = name ? table_find(table, name) : -1;
	if (!name || *column >= 0)
		return 0;
	table->input->number = table->layout.header_line;
	return input_fail(table->input, "there is no column '%s' to name the scopes by", name);
}

static enum cell_kind parse_cell(struct table *table, size_t column, double *value)
{
	return cell_parse(&table->row.at[column], &table->decimal, value);
}

/*
 * Between commas, the point is the decimal mark. Between tabs, 1.234 is a fraction but 1,234 stays
 * in doubt. Between semicolons both do, since spreadsheets use those with a decimal comma.
 */
static bool may_assume_point(const struct table *table, const char *text)
{
	char delimiter = table->layout.delimiter;

	return !table->decimal.seen &&
	       (delimiter == ',' || (delimiter == '\t' && !strchr(text, ',')));
}

int table_number(struct table *table, int column, double *value)
{
	enum cell_kind kind = column < 0 ? CELL_ABSENT : parse_cell(table, column, value);
	const char *text = table_text(table, column);

	if (kind == CELL_AMBIGUOUS && may_assume_point(table, text)) {
		table->decimal.seen = DECIMAL_POINT;
		table->assumed_point = true;
		kind = parse_cell(table, column, value);
	}
	if (kind == CELL_ABSENT)
		return 0;
	if (kind == CELL_TEXT)
		return input_fail(table->input, "'%.200s' in column %s is not a number", text,
				  table->columns[column].name);
	if (kind == CELL_AMBIGUOUS || (table->assumed_point && table->decimal.seen & DECIMAL_COMMA))
		return input_fail_hint(
			table->input, PERFCNTR_HINT_DECIMAL,
			"'%s' in column %s leaves it unclear which mark starts a fraction "
			"and which groups thousands",
			text, table->columns[column].name);
	return 1;
}

int table_integer(struct table *table, int column, uint64_t *value)
{
	const char *text = table_text(table, column);
	double number;
	char *end;
	int found;

	/* A time in nanoseconds may have more digits than a double. */
	errno = 0;
	*value = strtoull(text, &end, 10);
	if (*text >= '0' && *text <= '9' && !*end && !errno)
		return 1;
	*value = 0;
	found = table_number(table, column, &number);
	if (found <= 0)
		return found;
	if (number < 0 || number >= 0x1p64)
		return input_fail(table->input, "'%s' in column %s is out of range", text,
				  table->columns[column].name);
	/* rocprofiler-compute averages the timestamps of its runs. */
	*value = (uint64_t)round(number);
	return 1;
}

int table_row_number(struct table *table, int column, uint64_t *number)
{
	int found = table_integer(table, column, number);

	if (!found)
		return input_fail(table->input, "the row has no number in column %s",
				  table->columns[column].name);
	return found < 0 ? -1 : 0;
}

int table_timestamp(struct table *table, int column, uint64_t *ns)
{
	const char *text = table_text(table, column);
	int found = table_integer(table, column, ns);

	/* A spreadsheet saves what has twelve digits or more as it shows it: 4.93341E+14. */
	if (found <= 0 || *ns < 100000000000 || !strpbrk(text, "eE") ||
	    strlen(text) > strlen("4.9334116465E+14"))
		return found;
	if (!table->has_rounded_times)
		input_note(table->input,
			   "'%s' in column %s has lost its last digits, probably in a "
			   "spreadsheet; such times are left out",
			   text, table->columns[column].name);
	table->has_rounded_times = true;
	*ns = 0;
	return 0;
}

static bool fits(const struct table *table)
{
	return table->row.count >= table->width && table->row.used <= table->width;
}

static bool repeats_header(const struct table *table)
{
	if (table->row.used != table->width)
		return false;
	for (size_t i = 0; i < table->width; i++)
		if ((*table->row.at[i].text | CASE_BIT) != (*table->columns[i].name | CASE_BIT) ||
		    strcasecmp(table->row.at[i].text, table->columns[i].name) != 0)
			return false;
	return true;
}

static bool starts_like_number(const char *text)
{
	text += *text == '-' || *text == '+' || *text == '.';
	return *text >= '0' && *text <= '9';
}

static bool is_text(const struct table *table, size_t column)
{
	const struct cell *cell = &table->row.at[column];
	struct decimal any = { .stated = DECIMAL_POINT };
	double value;

	return number_parse(cell->text, cell->length, &any, &value) == CELL_TEXT;
}

/* Comments, lines of a log and Markdown's fences may stand among the rows. */
static bool is_remark(const char *text)
{
	return *text == '#' || *text == '[' || *text == '`';
}

/* Whether a line is a title or a remark. A damaged row is not: that must give an error. */
static bool is_prose(const struct table *table, bool after_blank)
{
	const struct split_row *row = &table->row;
	/* After a row's label, one word such as "timeout" stands in for its number. */
	bool may_be_label =
		!after_blank && column_is_text(&table->columns[0]) && !is_remark(row->at[0].text);
	bool misplaced_text = false;

	if (starts_like_number(row->at[0].text))
		return false;
	if ((!fits(table) || *row->at[0].text == '#') && !column_is_text(&table->columns[0]) &&
	    is_text(table, 0))
		return true;
	for (size_t i = 0; i < row->used; i++) {
		if (starts_like_number(row->at[i].text))
			return false;
		if (i < table->width && table->columns[i].has_numbers && is_text(table, i))
			misplaced_text |= !may_be_label || strchr(row->at[i].text, ' ');
	}
	return misplaced_text || !fits(table);
}

/*
 * Whether the label alone shows a row to be a spreadsheet's total. A kernel may be called "sum", so
 * such words count only with a colon, or in a column of numbers. summary_rows.c judges the rest.
 */
static bool is_total(const struct table *table)
{
	const struct cell *label = &table->row.at[0];
	bool has_colon = label->length && label->text[label->length - 1] == ':';
	char word[sizeof("grand total:")];

	if (starts_like_number(label->text) || label->length >= sizeof(word))
		return false;
	snprintf(word, sizeof(word), "%.*s", (int)(label->length - has_colon), label->text);
	return is_one_of(word, "total|totals|grand total") ||
	       ((has_colon || table->columns[0].has_numbers) &&
		is_one_of(word, SUMMARY_LABELS "|min|max|median"));
}

static int check_row(const struct table *table)
{
	const struct split_row *row = &table->row;

	if (table->trailer_line) {
		table->input->number = table->trailer_line;
		return input_fail(
			table->input,
			"this line %s is among the rows; remove it, or start it with #%s",
			table->trailer_is_total ? "is named like a total, but" : "of text",
			table->trailer_is_total ? "" :
						  ". If it heads another table, split the file");
	}
	if (row->count < table->width)
		return input_fail(
			table->input,
			"the row has %zu cells, but the header on line %lu has %zu; is the "
			"file cut short?",
			row->count, table->layout.header_line, table->width);
	if (row->used > table->width)
		return input_fail(
			table->input,
			"the row has %zu cells, but the header on line %lu has %zu; a cell "
			"that holds a '%c' needs quotes",
			row->used, table->layout.header_line, table->width,
			table->layout.delimiter);
	return 1;
}

static inline int read_row(struct table *table)
{
	const struct split_row *ready = table->ahead ? read_ahead_next(table->ahead) : NULL;
	struct cells *split = &table->splitter;
	int more = ready ? 1 : cells_read(split, table->input, table->layout.delimiter);

	table->row = ready ? *ready :
			     (struct split_row){ .at = split->at,
						 .count = split->count,
						 .used = split->used };
	return more;
}

int table_next(struct table *table)
{
	struct input *input = table->input;
	bool after_blank = false;
	int more;

	while ((more = read_row(table)) > 0) {
		bool is_header = repeats_header(table);

		after_blank |= !table->row.used;
		table->num_repeated_headers += is_header;
		if (!table->row.used || is_header)
			continue;
		if (!is_prose(table, after_blank) && !is_total(table))
			return check_row(table);
		if (!table->trailer_line && !is_remark(table_text(table, 0))) {
			table->trailer_line = input->number;
			table->trailer_is_total = is_total(table);
		}
	}
	if (!more && table->trailer_line && !table->noted_trailer)
		perfcntr_note("%s:%lu: the rows end here; what is below them is left out",
			      input->name, table->trailer_line);
	table->noted_trailer |= !more;
	return more;
}

int table_rewind(struct table *table, bool last_pass)
{
	input_rewind(table->input, last_pass);
	table->trailer_line = table->num_repeated_headers = 0;
	while (table->input->number + 1 < table->layout.header_line) {
		int more = input_next(table->input);

		if (more <= 0)
			return more ? -1 : input_fail(table->input, "the file has changed");
	}
	return read_row(table) > 0 && (!table->is_underlined || read_row(table) > 0) ? 0 : -1;
}

/* SQL shells underline the header, and a row of units has a dash where there is none. */
static bool is_underline(const struct split_row *row)
{
	for (size_t i = 0; i < row->used; i++)
		if (strspn(row->at[i].text, "-") < row->at[i].length)
			return false;
	return row->used;
}

static void survey_row(struct table *table)
{
	for (size_t i = 0; i < table->width; i++) {
		struct column *column = &table->columns[i];
		double value;
		enum cell_kind kind = parse_cell(table, i, &value);

		column->has_text |= kind == CELL_TEXT;
		column->has_numbers |= kind == CELL_NUMBER || kind == CELL_AMBIGUOUS;
	}
}

static int survey(struct table *table)
{
	struct lookahead seen = { 0 };
	int more;

	while ((more = read_row(table)) > 0) {
		if (!seen.lines && is_underline(&table->row)) {
			table->is_underlined = true;
			input_note(table->input,
				   "this line of dashes is left out, as an underline");
		} else if (table->row.used && fits(table) && !repeats_header(table)) {
			survey_row(table);
		}
		if (!look_further(&seen, table->input, SURVEY_BYTES))
			break;
	}
	return more < 0 ? -1 : 0;
}

int table_open(struct table *table, struct input *input, unsigned int decimal)
{
	*table = (struct table){ .input = input, .decimal.stated = decimal };
	if (layout_find(input, &table->layout) || table_rewind(table, false))
		return -1;
	if (table->layout.skips_numbers)
		input_note(input, "the table starts here; the numbers above it are left out");
	else if (table->layout.has_rival)
		input_note(input, "this line is taken as the header; if the one above it is, "
				  "remove this one");
	if (!arena_array(&table->arena, table->columns, table->row.used))
		return -1;
	for (; table->width < table->row.used; table->width++) {
		const char *name = table->row.at[table->width].text;

		/* NumPy and gnuplot users write the header as a comment. */
		name += table->width ? 0 : strspn(name, "# ");
		table->columns[table->width].name = arena_string(&table->arena, name);
		if (!table->columns[table->width].name)
			return -1;
	}
	return survey(table);
}

void table_close(struct table *table)
{
	perfcntr_arena_free(&table->arena);
	read_ahead_free(table->ahead);
	cells_free(&table->splitter);
}
