// SPDX-License-Identifier: MIT
/*
 * likwid-perfctr's output, as drawn tables or as CSV. An event table, with the region's table above
 * it and the metrics below, gives a sample for each thread. Groups differ from table to table, so
 * the file is read once for the names and again for the values.
 */
#include <string.h>

#include "likwid.h"
#include "reader.h"
#include "table.h"

#define REGION_RUNTIME "RDTSC Runtime [s]"
#define INVERSE_CLOCK "inverseClock"
#define MAX_VALUES (16 << 20)

/* A time that is known to no better than this share of itself gets a note. */
#define COARSE_TIME 0.01

enum {
	EXTRA_SECONDS,
	EXTRA_STEP, /* of their last digit */
	NUM_EXTRAS,
};

struct likwid {
	struct reader reader;
	struct cells cells;
	struct decimal decimal;
	int time, inverse_clock;
	struct likwid_notes notes;

	/* The table that the current line is in. */
	enum part part;
	char delimiter;
	size_t num_events;
	bool ruled; /* the last line was a rule */

	/* The result at hand. */
	bool names_regions; /* in each thread's name */
	bool has_events;
	struct names threads, events;
	char region[REGION_MAX];
	VECTOR(double) values; /* a row for each thread, once the wanted columns are known */
	size_t next_thread;
	uint64_t num_results;
	bool noted_coarse_time;
};

/* Splits the line, and returns the cells inside a drawn table's frame. */
static const struct cell *split(struct likwid *likwid, size_t *count)
{
	struct cells *cells = &likwid->cells;
	size_t skip = likwid->delimiter == '|';

	if (cells_split(cells, likwid->reader.input, likwid->delimiter))
		return NULL;
	*count = cells->used > skip ? cells->used - skip : 0;
	return cells->at + skip;
}

/* The wanted values of a thread, then its extras. */
static double *values_of(const struct likwid *likwid, size_t thread)
{
	return &likwid->values.at[thread * (likwid->reader.num_slots + NUM_EXTRAS)];
}

static double *extras_of(const struct likwid *likwid, size_t thread)
{
	return values_of(likwid, thread) + likwid->reader.num_slots;
}

static void set_value(struct likwid *likwid, size_t thread, int column, double value)
{
	const struct reader *reader = &likwid->reader;

	if (likwid->values.at && reader_wants(reader, column))
		values_of(likwid, thread)[reader->slots[column]] = value;
}

/* The runtime is printed up to three times, and which has the most digits depends on its size. */
static void offer_time(struct likwid *likwid, size_t thread, const char *text, double seconds)
{
	double *extras = likwid->values.at ? extras_of(likwid, thread) : NULL;
	double step = number_step(text);

	if (extras && !isnan(seconds) && !(extras[EXTRA_STEP] <= step)) {
		extras[EXTRA_SECONDS] = seconds;
		extras[EXTRA_STEP] = step;
	}
}

/* In the first pass this adds the column. */
static int set_values(struct likwid *likwid, const char *name, enum quantity quantity,
		      const struct cell *cells)
{
	struct reader *reader = &likwid->reader;
	int column = reader_add_column(reader, name, quantity);

	for (size_t thread = 0; column >= 0 && thread < likwid->threads.list.count; thread++) {
		double value;

		if (likwid_parse_number(reader->input, cells[thread].text, &likwid->decimal,
					&value))
			return -1;
		if (column == likwid->time)
			offer_time(likwid, thread, cells[thread].text, value);
		else
			set_value(likwid, thread, column, value);
	}
	return min(column, 0);
}

static int set_shown_values(struct likwid *likwid, const char *name, enum quantity quantity,
			    const struct cell *cells)
{
	struct reader *reader = &likwid->reader;
	size_t known = reader->source.columns.list.count;

	if (set_values(likwid, name, quantity, cells))
		return -1;
	if (reader->source.columns.list.count == known)
		return 0;
	return reader_list_column(reader, &reader->source.fallback, (int)known);
}

/*
 * A register counts another event in each group, and an event may be in several registers, so
 * group files use a column that is named for both. Each name alone is there for convenience.
 */
static int take_event(struct likwid *likwid, const struct cell *cells)
{
	const char *event = cells[0].text, *counter = cells[1].text;
	size_t known = likwid->events.list.count;
	enum quantity quantity =
		perfcntr_likwid_counts(counter) ? QUANTITY_COUNT : QUANTITY_SETTING;
	char both[MAX_NAME_LENGTH + 1];
	int number;

	likwid->num_events++;
	if (!strcasecmp(event, LIKWID_RUNTIME))
		return set_values(likwid, PERFCNTR_TIME, QUANTITY_COUNT, cells + 2);
	snprintf(both, sizeof(both), "%s@%s", event, counter);
	if (set_shown_values(likwid, both, quantity, cells + 2) ||
	    set_values(likwid, counter, quantity, cells + 2))
		return -1;
	if (strchr(counter, ':'))
		return 0;
	number = perfcntr_names_add(&likwid->events, event);
	if (number < 0 || (size_t)number == known)
		return number < 0 ? -1 : set_values(likwid, event, quantity, cells + 2);
	for (size_t thread = 0; thread < likwid->threads.list.count; thread++)
		set_value(likwid, thread,
			  perfcntr_names_find(&likwid->reader.source.columns, event), NAN);
	return 0;
}

static int take_row(struct likwid *likwid, const struct cell *cells, size_t count)
{
	size_t expected = likwid->threads.list.count + 1 + (likwid->part == PART_EVENTS);
	struct input *input = likwid->reader.input;
	const char *name = cells[0].text;

	/* Nothing marks the end of the last CSV table, and a program's output may follow it. */
	if (count != expected && likwid->part == PART_METRICS && likwid->delimiter != '|' &&
	    input->ended) {
		likwid->part = PART_NONE;
		return 0;
	}
	if (count != expected || (likwid->delimiter == '|' && likwid->cells.count == count + 1))
		return input_fail(input, "the row does not fit its table; is the file cut short?");
	input_note_if_cut(input);
	if (likwid->part == PART_EVENTS)
		return take_event(likwid, cells);
	if (likwid->part == PART_REGION)
		return set_values(likwid, strcasecmp(name, REGION_RUNTIME) ? name : PERFCNTR_TIME,
				  QUANTITY_COUNT, cells + 1);
	if (!strcasecmp(name, LIKWID_RUNTIME) &&
	    set_values(likwid, PERFCNTR_TIME, QUANTITY_COUNT, cells + 1))
		return -1;
	return set_shown_values(likwid, name, QUANTITY_UNDECLARED, cells + 1);
}

static int begin_result(struct likwid *likwid, const struct cell *threads, size_t count)
{
	const struct reader *reader = &likwid->reader;
	size_t num_values = count * (reader->num_slots + NUM_EXTRAS);

	for (size_t i = 0; i < count; i++)
		if (perfcntr_names_add(&likwid->threads, threads[i].text) < 0)
			return -1;
	if (!count || likwid->threads.list.count != count)
		return input_fail(reader->input, "the table needs one column for each thread");
	if (num_values > MAX_VALUES)
		return input_fail(reader->input, "more than the limit of %d values in a table",
				  MAX_VALUES);
	memcpy(likwid->region, likwid->notes.region, sizeof(likwid->region));
	*likwid->notes.region = '\0';
	if (!reader->slots)
		return 0;
	if (vector_reserve(&likwid->values, num_values))
		return -1;
	for (size_t i = 0; i < num_values; i++)
		likwid->values.at[i] = NAN;
	for (size_t i = 0; i < count && likwid->notes.hertz > 0; i++)
		set_value(likwid, i, likwid->inverse_clock, 1 / likwid->notes.hertz);
	return 0;
}

static int check_threads(const struct likwid *likwid, const struct cell *threads, size_t count)
{
	const struct strings *known = &likwid->threads.list;
	bool same = count == known->count;

	for (size_t i = 0; same && i < count; i++)
		same = !strcmp(threads[i].text, known->at[i]);
	return same ? 0 : input_fail(likwid->reader.input, "the table above has other threads");
}

/* Returns 1 if the table is the next result's. */
static int take_heading(struct likwid *likwid, enum part part)
{
	size_t count, labels = part == PART_EVENTS ? 2 : 1;
	const struct cell *cells = split(likwid, &count);

	if (!cells)
		return -1;
	/* Sums and averages over the threads, and metrics without counts, are left out. */
	if ((count > labels && !strcasecmp(cells[labels].text, "Sum")) ||
	    (part == PART_METRICS && !likwid->has_events))
		return 0;
	if (part != PART_METRICS && likwid->has_events)
		return 1;
	likwid->part = part;
	likwid->has_events |= part == PART_EVENTS;
	likwid->num_events = 0;
	count = count > labels ? count - labels : 0;
	if (likwid->threads.list.count)
		return check_threads(likwid, cells + labels, count);
	return begin_result(likwid, cells + labels, count);
}

/* CSV says how many events follow, and a drawn table ends with a rule. */
static int end_table(struct likwid *likwid, bool at_end)
{
	bool drawn = likwid->delimiter == '|';
	bool cut = drawn ? at_end && !likwid->ruled :
			   at_end && (double)likwid->num_events < likwid->notes.promised_events;

	if (likwid->part == PART_EVENTS && (cut || !likwid->num_events))
		return input_fail(likwid->reader.input,
				  "the table of events is not whole; is the file cut short?");
	likwid->part = PART_NONE;
	return 0;
}

/* Returns 1 if the line is the next result's. */
static int take_line(struct likwid *likwid, char *line)
{
	char delimiter = 0;
	enum part part = likwid_heading(line, &delimiter);
	const struct cell *cells;
	size_t count;

	if (!line[strspn(line, LIKWID_PADDING)])
		return 0;
	likwid->ruled = *line == '+';
	if (likwid->ruled || !strncmp(line, "|-", 2))
		return 0;
	if (!part && likwid->part && likwid_is_row(line, likwid->delimiter)) {
		cells = split(likwid, &count);
		return cells ? take_row(likwid, cells, count) : -1;
	}
	if (end_table(likwid, !likwid->reader.input->ended && likwid->delimiter != '|'))
		return -1;
	if (part) {
		likwid->delimiter = delimiter;
		return take_heading(likwid, part);
	}
	likwid_take_note(&likwid->notes, line);
	return 0;
}

/* Returns 1, or 0 if there is no other table of events. */
static int read_result(struct likwid *likwid)
{
	struct input *input = likwid->reader.input;
	int more, next = 0;

	perfcntr_names_free(&likwid->threads);
	perfcntr_names_free(&likwid->events);
	likwid->has_events = false;
	likwid->next_thread = 0;
	while (!next && (more = input_next(input)) > 0)
		next = take_line(likwid, input->line + strspn(input->line, " "));
	if (more < 0 || next < 0 || end_table(likwid, !more))
		return -1;
	if (next)
		input_unread(input);
	if (!likwid->has_events && likwid->threads.list.count)
		return input_fail(input, "the region has no events; is the file cut short?");
	likwid->num_results += likwid->has_events;
	return likwid->has_events;
}

static int likwid_open(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;
	int more;

	if (reader->opts.scope_column && strcasecmp(reader->opts.scope_column, "region") != 0)
		return input_fail(reader->input,
				  "for likwid-perfctr's output, only 'region' can name the scopes");
	likwid->names_regions = reader->opts.scope_column;
	reader->source.shape.kind = PERFCNTR_SCOPE_THREAD;
	likwid->decimal.stated = reader_decimal(reader);
	likwid->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	likwid->inverse_clock = reader_add_column(reader, INVERSE_CLOCK, QUANTITY_SETTING);
	if (likwid->time < 0 || likwid->inverse_clock < 0)
		return -1;
	while ((more = read_result(likwid)) > 0)
		;
	if (more || likwid->num_results)
		return more;
	return input_fail(reader->input, "likwid-perfctr's output ends with no table of events; "
					 "did the run fail, or is it from before release 4?");
}

static int likwid_start(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;

	likwid->num_results = 0;
	likwid->notes.hertz = 0;
	input_rewind(reader->input, true);
	return 0;
}

static void put_time(struct likwid *likwid, const double *extras)
{
	struct reader *reader = &likwid->reader;
	double seconds = extras[EXTRA_SECONDS], error = extras[EXTRA_STEP] / 2;

	reader_set_seconds(reader, likwid->time, seconds);
	/* LIKWID prints four decimals or more; a spreadsheet drops only those that are 0. */
	error = fmin(error, 0.5e-4);
	if (seconds > 0 && error > COARSE_TIME * seconds && reader_wants(reader, likwid->time) &&
	    !likwid->noted_coarse_time) {
		perfcntr_note("%s gives a runtime of %g s with so few digits that its rates may be "
			      "%.0f%% off",
			      reader->source.name, seconds, 100 * error / seconds);
		likwid->noted_coarse_time = true;
	}
}

static int likwid_next(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;
	int more = likwid->next_thread < likwid->threads.list.count ? 1 : read_result(likwid);
	char name[2 * REGION_MAX];
	const char *thread;
	const double *values;

	if (more <= 0)
		return more;
	values = values_of(likwid, likwid->next_thread);
	thread = likwid->threads.list.at[likwid->next_thread++];
	reader_set_all(reader, values);
	put_time(likwid, values + reader->num_slots);
	reader->block->row[reader->sample] = likwid->num_results - 1;
	if (likwid->names_regions && *likwid->region) {
		snprintf(name, sizeof(name), "%s, %s", likwid->region, thread);
		thread = name;
	}
	return reader_set_scope(reader, thread, likwid->region) ? -1 : 1;
}

static void likwid_free(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;

	perfcntr_names_free(&likwid->threads);
	perfcntr_names_free(&likwid->events);
	cells_free(&likwid->cells);
	free(likwid->values.at);
}

const struct reader_format likwid_format = {
	.size = sizeof(struct likwid),
	.open = likwid_open,
	.start = likwid_start,
	.next = likwid_next,
	.free = likwid_free,
};
