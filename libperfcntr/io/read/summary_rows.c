// SPDX-License-Identifier: MIT
/*
 * A kernel may be called "sum" or "max", so a row is left out only if both its label and its
 * numbers show it to be a summary. table.c deals with labels that leave no doubt, such as "Total".
 */
#include "summary_rows.h"

/* A summary may have been saved as it was shown. */
#define TOLERANCE 0.005
/* From here up, rounding to a whole number leaves enough of a mean to recognise it. */
#define LEAST_ROUNDED_MEAN 10
/* Among fewer rows, one is too often the sum of the others by chance. */
#define MIN_ROWS_FOR_NOTE 4
/* A longer table without labels is a program's, and adding it up here would only cost time. */
#define MAX_LINES_FOR_NOTE 10000

#define MIN_LABELS "min|minimum"
#define MAX_LABELS "max|maximum"
#define FURTHER_LABELS MIN_LABELS "|" MAX_LABELS "|median|count|std|stdev|stddev|std dev"
#define LONGEST_LABEL "subtotal"

/* A wanted column in the rows so far. */
struct above {
	double sum, min, max, last;
	uint64_t count;
};

static bool is_near(double value, double expected)
{
	return expected && fabs(value - expected) <= TOLERANCE * fabs(expected);
}

static double value_in(const struct reader *reader, size_t slot)
{
	return reader->block->values[slot * reader->block->capacity + reader->sample];
}

static bool is_mean(double value, const struct above *above)
{
	double mean = above->sum / (double)above->count;

	return above->min != above->max &&
	       (is_near(value, mean) || (value >= LEAST_ROUNDED_MEAN && value == round(mean)));
}

/* Whether the label is one that a summary has, and the value is what it says. */
static bool fits_label(const char *label, double value, const struct above *above)
{
	if (!*label)
		return above->count > 1 && is_near(value, above->sum);
	if (is_one_of(label, MIN_LABELS))
		return above->count > 1 && value == above->min;
	if (is_one_of(label, MAX_LABELS))
		return above->count > 1 && value == above->max;
	return is_near(value, above->sum) ||
	       (is_one_of(label, SUMMARY_LABELS) && is_mean(value, above));
}

/* Such as "Total" or "Total (3 rows)". */
static bool starts_with_total(const char *label)
{
	size_t length = strlen("total");

	return !strncasecmp(label, "total", length) && strchr(" :", label[length]);
}

static bool is_named_like_summary(const char *label)
{
	/* This runs for every row, and most names of kernels are too long to need the search. */
	bool is_short = strnlen(label, sizeof(LONGEST_LABEL)) < sizeof(LONGEST_LABEL);

	return !*label || (is_short && is_one_of(label, SUMMARY_LABELS "|" FURTHER_LABELS)) ||
	       starts_with_total(label);
}

/*
 * One column is enough for a sum or a mean, since the others may hold ratios. But any row may
 * repeat a value from above, so a minimum, a maximum or the "sum" of one row must fit everywhere.
 */
static bool is_summary(const struct csv *csv, const struct summary_rows *rows, bool after_summary)
{
	const char *label = table_text(&csv->table, rows->label);
	bool is_extreme = is_one_of(label, MIN_LABELS "|" MAX_LABELS), needs_all = is_extreme;
	size_t num_values = 0, num_fitting = 0;
	bool varies = false;

	if (after_summary && is_one_of(label, FURTHER_LABELS))
		return true;
	/* Instructions called min and max often cost just what another does. */
	if (is_extreme && csv->reader.input->number < rows->last_plain_line)
		return false;
	if (*label && !is_extreme && !is_one_of(label, SUMMARY_LABELS) && !starts_with_total(label))
		return false;
	for (size_t slot = 0; slot < csv->reader.num_slots; slot++) {
		double value = value_in(&csv->reader, slot);

		if (isnan(value))
			continue;
		num_values++;
		num_fitting += fits_label(label, value, &rows->above[slot]);
		needs_all |= rows->above[slot].count == 1;
		varies |= rows->above[slot].min < rows->above[slot].max;
	}
	return num_fitting && (!needs_all || num_fitting == num_values) && (varies || !is_extreme);
}

static void add_row(const struct reader *reader, struct summary_rows *rows)
{
	for (size_t slot = 0; slot < reader->num_slots; slot++) {
		struct above *above = &rows->above[slot];
		double value = value_in(reader, slot);

		above->last = value;
		if (isnan(value))
			continue;
		above->min = value < above->min ? value : above->min;
		above->max = value > above->max ? value : above->max;
		above->sum += value;
		above->count++;
	}
	rows->last_line = reader->input->number;
}

/* With no label, or one in another language, the numbers alone are no proof. */
static void note_possible_total(const struct reader *reader, const struct summary_rows *rows)
{
	for (size_t slot = 0; slot < reader->num_slots; slot++) {
		const struct above *above = &rows->above[slot];

		if (above->count >= MIN_ROWS_FOR_NOTE &&
		    is_near(above->last, above->sum - above->last)) {
			perfcntr_note("%s:%lu: this row has the sum of those above it, and is "
				      "counted too; if it is a total, remove it",
				      reader->input->name, rows->last_line);
			return;
		}
	}
}

static int prepare(struct csv *csv, struct summary_rows *rows)
{
	if (!arena_array(&csv->reader.source.arena, rows->above, csv->reader.num_slots))
		return -1;
	for (size_t slot = 0; slot < csv->reader.num_slots; slot++)
		rows->above[slot] = (struct above){ .min = INFINITY, .max = -INFINITY };
	return 0;
}

int summary_rows_open(struct table *table, struct summary_rows *rows)
{
	struct lookahead seen = { 0 };

	rows->label = -1;
	for (int i = (int)table->width; i--;)
		if (column_is_text(&table->columns[i]))
			rows->label = i;
	if (rows->label < 0)
		return 0;
	if (table_rewind(table, false))
		return -1;
	/* A damaged row gives its error when its turn comes. */
	while (table_next(table) > 0) {
		if (!is_named_like_summary(table_text(table, rows->label)))
			rows->last_plain_line = table->input->number;
		if (!look_further(&seen, table->input, SURVEY_BYTES))
			break;
	}
	return 0;
}

/* A row without a label is in doubt only if it lacks its first cell too, such as its id. */
static bool may_be_summary(const struct csv *csv, const struct summary_rows *rows)
{
	const char *label = table_text(&csv->table, rows->label);

	return rows->label >= 0 && is_named_like_summary(label) &&
	       (*label || !*table_text(&csv->table, 0));
}

int next_row_of_data(struct csv *csv, struct summary_rows *rows)
{
	struct reader *reader = &csv->reader;
	unsigned long summary_line = 0;
	int more;

	if (!rows->above && prepare(csv, rows))
		return -1;
	if (rows->label < 0 && rows->last_line > MAX_LINES_FOR_NOTE)
		return csv_next_row(csv);
	while ((more = csv_next_row(csv)) > 0 && may_be_summary(csv, rows) &&
	       is_summary(csv, rows, summary_line)) {
		for (size_t slot = 0; slot < reader->num_slots; slot++)
			reader_put(reader, slot, NAN, PERFCNTR_MISSING_INPUT);
		summary_line = summary_line ? summary_line : reader->input->number;
	}
	if (more > 0 && summary_line) {
		reader->input->number = summary_line;
		return input_fail(reader->input, "this row sums up those above it; remove it");
	}
	if (more > 0)
		add_row(reader, rows);
	else if (!more && summary_line)
		perfcntr_note("%s:%lu: this row sums up those above it, and is left out",
			      reader->input->name, summary_line);
	else if (!more)
		note_possible_total(reader, rows);
	return more;
}
