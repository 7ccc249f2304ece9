// SPDX-License-Identifier: MIT
/* Any table of numbers, with at most one way of telling the time. It declares nothing else. */
#include "qualcomm.h"
#include "summary_rows.h"

/* No row lasts for decades, but a Unix time is larger still. */
#define MAX_LENGTH_SECONDS 1e9

/* If the first row would be this many times longer than any other, the clock did not start at 0. */
#define FIRST_ROW_LIMIT 10

struct plain {
	int elapsed, seconds, end, duration; /* columns of the table, or -1 */
	int time; /* the source's column */
	bool start_known; /* of the next row, by its elapsed time */
	struct summary_rows summaries;
};

/* What the first rows have in a column of times. */
struct times {
	uint64_t count, rises, falls;
	double first, last, longest_step;
};

static int survey_times(struct table *table, int column, struct times *times)
{
	struct lookahead seen = { 0 };
	int more = table_rewind(table, false) ? -1 : 1;

	*times = (struct times){ 0 };
	while (more > 0 && (more = table_next(table)) > 0) {
		const char *text = table_text(table, column);
		struct decimal decimal = table->decimal;
		double value;

		if (number_parse(text, strlen(text), &decimal, &value) >= CELL_NUMBER) {
			if (!times->count++)
				times->first = times->last = value;
			times->rises += value > times->last;
			times->falls += value < times->last;
			times->longest_step = fmax(times->longest_step, value - times->last);
			times->last = value;
		}
		if (!look_further(&seen, table->input, SURVEY_BYTES))
			break;
	}
	return more < 0 ? -1 : 0;
}

static bool may_be_clock(const struct times *times)
{
	return times->first > MAX_LENGTH_SECONDS ||
	       (!times->falls && times->rises >= (times->first ? 2 : 1));
}

static bool is_declared_count(const struct reader *reader, const char *name)
{
	for (const char *const *count = reader->opts.counts; count && *count; count++)
		if (!strcasecmp(*count, name))
			return true;
	return false;
}

/*
 * A column "time" that only rises is refused, since it may be a clock. Lengths can rise too, as in
 * a sweep over sizes; the user then declares the column to be a count.
 */
static int open_time(struct csv *csv, struct plain *plain)
{
	struct reader *reader = &csv->reader;
	struct times times;

	if (plain->elapsed < 0 && plain->seconds < 0 && plain->duration < 0)
		return 0;
	reader->source.shape.timed = true;
	if (plain->end >= 0 || (plain->duration < 0 && plain->elapsed >= 0))
		reader->source.shape.kind = PERFCNTR_SCOPE_INTERVAL;
	plain->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	if (plain->time < 0 || plain->duration >= 0)
		return min(plain->time, 0);

	if (survey_times(&csv->table, plain->elapsed < 0 ? plain->seconds : plain->elapsed, &times))
		return -1;
	/* What a first row at 0 holds was counted before the clock began. */
	plain->start_known = times.first &&
			     (!times.rises || times.first <= FIRST_ROW_LIMIT * times.longest_step);
	if (plain->elapsed < 0 && may_be_clock(&times) &&
	    !is_declared_count(reader, PERFCNTR_TIME)) {
		struct declaration *time = &reader->source.declarations.at[plain->time];

		time->refusal = "must be each row's length, but may be a clock; if it holds the "
				"seconds since the start, name it elapsed_s";
		time->hint = PERFCNTR_HINT_LENGTHS;
		reader->source.shape = (struct run_shape){ 0 };
	}
	return 0;
}

/* Our name for a heading of Qualcomm's, unless another column has or could have it too. */
static const char *alias_of(const struct csv *csv, size_t cell, enum quantity *quantity)
{
	const struct column *columns = csv->table.columns;
	const char *ours = qualcomm_our_name(columns[cell].name, quantity);
	enum quantity other;

	if (!ours || column_is_text(&columns[cell]) ||
	    perfcntr_names_find_any_case(&csv->reader.source.columns, ours) >= 0)
		return NULL;
	for (size_t i = 0; i < csv->table.width; i++)
		if (i != cell && qualcomm_our_name(columns[i].name, &other) == ours)
			return NULL;
	return ours;
}

static int add_aliases(struct csv *csv)
{
	for (size_t i = 0; i < csv->table.width; i++) {
		enum quantity quantity;
		const char *alias = alias_of(csv, i, &quantity);

		if (alias && csv_add_column(csv, (int)i, alias, quantity) < 0)
			return -1;
		csv->reader.source.num_aliases += !!alias;
	}
	csv->reader.source.has_vendor_metrics = csv->reader.source.num_aliases;
	return 0;
}

static int plain_open(struct csv *csv)
{
	struct plain *plain = csv_new_state(csv, sizeof(*plain));
	struct reader *reader = &csv->reader;
	const struct table *table = &csv->table;

	if (!plain)
		return -1;
	plain->elapsed = table_find(table, "elapsed_s");
	plain->seconds = table_find(table, PERFCNTR_TIME);
	plain->end = table_find(table, "time_ns");
	plain->duration = table_find(table, "duration_ns");
	if (plain->seconds >= 0 && column_is_text(&table->columns[plain->seconds]))
		plain->seconds = -1;
	if (open_time(csv, plain) || summary_rows_open(&csv->table, &plain->summaries))
		return -1;

	for (int i = 0; i < (int)table->width; i++) {
		const struct column *cells = &table->columns[i];
		bool is_clock = i == plain->elapsed || i == plain->end;
		int column;

		if (!*cells->name || is_one_of(cells->name, PERFCNTR_TIME))
			continue;
		column = csv_add_column(csv, i, cells->name,
					is_clock	     ? QUANTITY_OTHER :
					i == plain->duration ? QUANTITY_COUNT :
							       QUANTITY_UNDECLARED);
		if (column < 0)
			return -1;
		/* Text is on offer too, so that a formula that needs it is told what is wrong. */
		if (!column_is_text(cells) && i != csv->scope && i != plain->duration &&
		    !(is_clock && reader->source.shape.timed) &&
		    reader_list_column(reader, &reader->source.fallback, column))
			return -1;
	}
	return add_aliases(csv);
}

/* Each row has the time since the start, and counts since the row before. */
static int set_time_from_elapsed(struct csv *csv, struct plain *plain)
{
	struct reader *reader = &csv->reader;
	uint64_t start_ns = csv->end_ns;
	double elapsed;
	int found = table_number(&csv->table, plain->elapsed, &elapsed);

	if (found < 0)
		return -1;
	input_note_if_cut(reader->input);
	if (found && (!is_sound_time(elapsed) || (uint64_t)llround(elapsed * 1e9) < start_ns))
		return input_fail(
			reader->input,
			"elapsed_s is %g after %g, but must be the seconds since the start",
			elapsed, (double)start_ns / 1e9);
	if (found)
		csv->end_ns = llround(elapsed * 1e9);
	reader->block->time_ns[reader->sample] = csv->end_ns;
	if (found && plain->start_known)
		reader_set_seconds(reader, plain->time, (double)(csv->end_ns - start_ns) / 1e9);
	plain->start_known = found;
	return 0;
}

static int set_time_from_seconds(struct csv *csv, const struct plain *plain)
{
	double seconds;
	int found = table_number(&csv->table, plain->seconds, &seconds);

	if (found > 0)
		reader_set_seconds(&csv->reader, plain->time, seconds);
	return min(found, 0);
}

static int plain_next(struct csv *csv)
{
	struct plain *plain = csv->state;
	int more = next_row_of_data(csv, &plain->summaries);

	if (more <= 0 || !csv->reader.source.shape.timed)
		return more;
	if (plain->duration < 0 && plain->elapsed >= 0)
		return set_time_from_elapsed(csv, plain) ? -1 : 1;
	if (plain->duration < 0 ? set_time_from_seconds(csv, plain) :
				  csv_set_duration(csv, plain->duration, plain->time))
		return -1;
	return csv_set_end(csv, plain->end) ? -1 : 1;
}

const struct csv_dialect plain_dialect = {
	.open = plain_open,
	.next = plain_next,
};
