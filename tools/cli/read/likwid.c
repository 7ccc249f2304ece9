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

#define RUNTIME "Runtime (RDTSC) [s]"
#define REGION_RUNTIME "RDTSC Runtime [s]"
#define INVERSE_CLOCK "inverseClock"
#define MAX_VALUES (16 << 20)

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
	bool has_events, has_region_time;
	struct names threads, events;
	char *label; /* its region */
	double *values; /* a row for each thread, once the wanted columns are known */
	size_t next_thread;
	uint64_t num_results;
};

/* NaN stands for "-", which is a count that was not measured. */
static int parse_number(struct likwid *likwid, const char *text, double *value)
{
	enum cell_kind kind = number_parse(text, strlen(text), &likwid->decimal, value);

	if (kind == CELL_ABSENT)
		*value = NAN;
	else if (kind != CELL_NUMBER)
		return input_fail(likwid->reader.input, "'%.200s' is not %s", text,
				  kind == CELL_TEXT ? "a number" : "clear without --decimal");
	return 0;
}

/* Splits the line, and returns the cells inside a drawn table's frame. */
static const struct cell *split(struct likwid *likwid, size_t *count)
{
	struct cells *cells = &likwid->cells;
	size_t skip = likwid->delimiter == '|';

	if (cells_split(cells, likwid->reader.input, likwid->delimiter))
		return NULL;
	*count = cells->used > skip ? cells->used - skip : 0;
	return cells->items + skip;
}

/* The wanted values of a thread, then its time. */
static double *values_of(const struct likwid *likwid, size_t thread)
{
	return &likwid->values[thread * (likwid->reader.num_slots + 1)];
}

static void set_value(struct likwid *likwid, size_t thread, int column, double value)
{
	const struct reader *reader = &likwid->reader;

	if (likwid->values && column == likwid->time)
		values_of(likwid, thread)[reader->num_slots] = value;
	else if (likwid->values && reader_wants(reader, column))
		values_of(likwid, thread)[reader->slots[column]] = value;
}

/* In the first pass this adds the column. */
static int set_values(struct likwid *likwid, const char *name, enum column_kind kind,
		      const struct cell *cells)
{
	struct reader *reader = &likwid->reader;
	int column = reader->slots ? names_find(&reader->columns, name) :
				     reader_add_column(reader, name, kind);

	if (column < 0)
		return reader->slots ? input_fail(reader->input, "the file has changed") : -1;
	for (size_t thread = 0; thread < likwid->threads.list.count; thread++) {
		double value;

		if (parse_number(likwid, cells[thread].text, &value))
			return -1;
		set_value(likwid, thread, column, value);
	}
	return 0;
}

static int set_shown_values(struct likwid *likwid, const char *name, enum column_kind kind,
			    const struct cell *cells)
{
	struct reader *reader = &likwid->reader;
	size_t known = reader->columns.list.count;

	if (set_values(likwid, name, kind, cells))
		return -1;
	if (reader->columns.list.count > known)
		reader_list_column(reader, &reader->source.fallback, (int)known);
	return 0;
}

/*
 * A register counts another event in each group, and an event may be in several registers, so
 * group files use a column that is named for both. Each name alone is there for convenience.
 */
static int take_event(struct likwid *likwid, const struct cell *cells)
{
	const char *event = cells[0].text, *counter = cells[1].text;
	size_t known = likwid->events.list.count;
	/* Registers for temperature and voltage hold a reading, and all others a count. */
	bool is_reading = !strncmp(counter, "TMP", 3) || !strncmp(counter, "VTG", 3);
	enum column_kind kind = is_reading ? COLUMN_LEVEL : COLUMN_COUNT;
	char *both;
	int failed;

	likwid->num_events++;
	if (!strcasecmp(event, RUNTIME))
		return set_values(likwid, PERFCNTR_TIME, COLUMN_COUNT, cells + 2);
	both = xasprintf("%s@%s", event, counter);
	failed = set_shown_values(likwid, both, kind, cells + 2);
	free(both);
	if (failed || set_values(likwid, counter, kind, cells + 2))
		return -1;
	if (strchr(counter, ':'))
		return 0;
	if ((size_t)names_add(&likwid->events, event) == known)
		return set_values(likwid, event, kind, cells + 2);
	for (size_t thread = 0; thread < likwid->threads.list.count; thread++)
		set_value(likwid, thread, names_find(&likwid->reader.columns, event), NAN);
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
	if (likwid->part == PART_REGION) {
		if (strcasecmp(name, REGION_RUNTIME) != 0)
			return set_values(likwid, name, COLUMN_COUNT, cells + 1);
		likwid->has_region_time = true;
		return set_values(likwid, PERFCNTR_TIME, COLUMN_COUNT, cells + 1);
	}
	/* The region's table has the same time with more digits. */
	if (!strcasecmp(name, RUNTIME) && !likwid->has_region_time &&
	    set_values(likwid, PERFCNTR_TIME, COLUMN_COUNT, cells + 1))
		return -1;
	return set_shown_values(likwid, name, COLUMN_UNKNOWN, cells + 1);
}

static int begin_result(struct likwid *likwid, const struct cell *threads, size_t count)
{
	const struct reader *reader = &likwid->reader;
	size_t num_values = count * (reader->num_slots + 1);

	for (size_t i = 0; i < count; i++)
		names_add(&likwid->threads, threads[i].text);
	if (!count || likwid->threads.list.count != count)
		return input_fail(reader->input, "the table needs one column for each thread");
	if (num_values > MAX_VALUES)
		return input_fail(reader->input, "more than the limit of %d values in a table",
				  MAX_VALUES);
	free(likwid->label);
	likwid->label = likwid->notes.region;
	likwid->notes.region = NULL;
	if (!reader->slots)
		return 0;
	likwid->values = xreallocarray(likwid->values, num_values, sizeof(*likwid->values));
	for (size_t i = 0; i < num_values; i++)
		likwid->values[i] = NAN;
	for (size_t i = 0; i < count && likwid->notes.hertz > 0; i++)
		set_value(likwid, i, likwid->inverse_clock, 1 / likwid->notes.hertz);
	return 0;
}

static int check_threads(const struct likwid *likwid, const struct cell *threads, size_t count)
{
	const struct strings *known = &likwid->threads.list;
	bool same = count == known->count;

	for (size_t i = 0; same && i < count; i++)
		same = !strcmp(threads[i].text, known->items[i]);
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

	names_free(&likwid->threads);
	names_free(&likwid->events);
	likwid->has_events = likwid->has_region_time = false;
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

	if (reader->opts.scope && strcasecmp(reader->opts.scope, "region") != 0)
		return input_fail(reader->input,
				  "for likwid-perfctr's output, --scope takes 'region'");
	reader->source.side_by_side = true;
	likwid->decimal.stated = reader_decimal(reader);
	likwid->time = reader_add_column(reader, PERFCNTR_TIME, COLUMN_COUNT);
	likwid->inverse_clock = reader_add_column(reader, INVERSE_CLOCK, COLUMN_LEVEL);
	while ((more = read_result(likwid)) > 0)
		;
	if (more || likwid->num_results)
		return more;
	if (likwid->notes.has_timeline)
		return input_fail(
			reader->input,
			"likwid-perfctr's timeline holds metrics but no counts to evaluate; "
			"run it without -t");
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

static int likwid_next(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;
	int more = likwid->next_thread < likwid->threads.list.count ? 1 : read_result(likwid);
	const char *thread;
	const double *values;

	if (more <= 0)
		return more;
	values = values_of(likwid, likwid->next_thread);
	thread = likwid->threads.list.items[likwid->next_thread++];
	reader_set_all(reader, values);
	reader_set_seconds(reader, likwid->time, values[reader->num_slots]);
	reader->batch->block->row[reader->sample] = likwid->num_results - 1;
	if (reader->opts.scope && likwid->label) {
		char *scope = xasprintf("%s, %s", likwid->label, thread);

		reader_set_scope(reader, scope);
		free(scope);
	} else {
		reader_set_scope(reader, thread);
	}
	return 1;
}

static void likwid_free(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;

	names_free(&likwid->threads);
	names_free(&likwid->events);
	cells_free(&likwid->cells);
	free(likwid->values);
	free(likwid->notes.region);
	free(likwid->label);
}

const struct reader_format likwid_format = {
	.size = sizeof(struct likwid),
	.open = likwid_open,
	.start = likwid_start,
	.next = likwid_next,
	.free = likwid_free,
};
