// SPDX-License-Identifier: MIT
/* Any table of counts, with at most one way of telling the time. */
#include "csv.h"

/* Lengths that rise this often from the first on may well be the readings of a clock. */
#define SUSPECT_RISES 9

struct plain {
	int elapsed, seconds, end, duration; /* columns of the table, or -1 */
	int time; /* the source's column */
	double last; /* the previous row's elapsed time or length */
	uint64_t rises;
	bool starts_at_zero;
};

static int plain_open(struct csv *csv)
{
	struct plain *plain = csv->state = xcalloc(1, sizeof(*plain));
	struct reader *reader = &csv->reader;
	const struct table *table = &csv->table;

	plain->elapsed = table_find(table, "elapsed_s");
	plain->seconds = table_find(table, PERFCNTR_TIME);
	plain->end = table_find(table, "time_ns");
	plain->duration = table_find(table, "duration_ns");
	if (plain->seconds >= 0 && column_is_text(&table->columns[plain->seconds]))
		plain->seconds = -1;
	reader->source.timed = plain->elapsed >= 0 || plain->seconds >= 0 || plain->duration >= 0;
	plain->time =
		reader->source.timed ? reader_add_column(reader, PERFCNTR_TIME, COLUMN_COUNT) : -1;

	for (int i = 0; i < (int)table->width; i++) {
		const struct column *cells = &table->columns[i];
		bool is_clock = i == plain->elapsed || i == plain->end;
		int column;

		if (!*cells->name || is_one_of(cells->name, PERFCNTR_TIME))
			continue;
		column = csv_add_column(
			csv, i, cells->name,
			is_clock ? COLUMN_UNKNOWN :
				   kind_among_counts(cells->name, cells->has_fractions));
		if (column < 0)
			return -1;
		/* Text is on offer too, so that a formula that needs it is told what is wrong. */
		if (!column_is_text(cells) && i != csv->scope && i != plain->duration &&
		    !(is_clock && reader->source.timed))
			reader_list_column(reader, &reader->source.fallback, column);
	}
	return 0;
}

/* Each row has the time since the start, and counts since the row before. */
static int set_time_from_elapsed(struct csv *csv, struct plain *plain)
{
	struct reader *reader = &csv->reader;
	struct perfcntr_block *block = reader->batch->block;
	double elapsed = NAN, last = plain->last;
	int found = table_number(&csv->table, plain->elapsed, &elapsed);
	uint64_t start_ns = csv->end_ns;

	if (found < 0)
		return -1;
	input_note_if_cut(reader->input);
	plain->last = found ? elapsed : NAN;
	if (found && (elapsed < 0 || elapsed > 4e9 || (uint64_t)llround(elapsed * 1e9) < start_ns))
		return input_fail(
			reader->input,
			"elapsed_s is %g after %g, but must be the seconds since the start",
			elapsed, (double)start_ns / 1e9);
	if (found)
		csv->end_ns = llround(elapsed * 1e9);
	block->time_ns[reader->sample] = csv->end_ns;
	if (found && !isnan(last))
		reader_set_seconds(reader, plain->time, (double)(csv->end_ns - start_ns) / 1e9);
	return 0;
}

/* Lengths may rise too, as in a sweep over sizes. But none starts from 0, or lasts for decades. */
static int check_for_clock(struct reader *reader, struct plain *plain, double seconds)
{
	bool only_rose;

	if (reader->next_row == 1)
		plain->starts_at_zero = !seconds;
	else
		plain->rises += seconds > plain->last;
	plain->last = seconds;
	only_rose = plain->rises + 1 == reader->next_row;
	if (seconds > 1e9 || (only_rose && plain->starts_at_zero && plain->rises == 2))
		return input_fail(reader->input,
				  "'time' must be each row's length, but this is a clock; "
				  "if it holds the seconds since the start, name it elapsed_s");
	if (only_rose && plain->rises == SUSPECT_RISES)
		input_note(reader->input, "'time' is read as each row's length, yet it only rises; "
					  "if it is a clock, name it elapsed_s");
	return 0;
}

static int set_time_from_seconds(struct csv *csv, struct plain *plain)
{
	struct reader *reader = &csv->reader;
	double seconds;
	int found = table_number(&csv->table, plain->seconds, &seconds);

	if (found <= 0)
		return found;
	reader_set_seconds(reader, plain->time, seconds);
	return reader_wants(reader, plain->time) ? check_for_clock(reader, plain, seconds) : 0;
}

static int plain_next(struct csv *csv)
{
	struct plain *plain = csv->state;
	int more = csv_next_row(csv);

	if (more <= 0 || !csv->reader.source.timed)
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
