// SPDX-License-Identifier: MIT
/*
 * likwid-perfctr's output, as drawn tables or as CSV. An event table, with the region's table above
 * it and the metrics below, gives a sample for each thread.
 */
#include <string.h>

#include "likwid.h"
#include "likwid_results.h"
#include "name_cache.h"
#include "reader.h"
#include "table.h"

#define REGION_RUNTIME "RDTSC Runtime [s]"
#define INVERSE_CLOCK "inverseClock"

struct likwid {
	struct reader reader;
	struct cells cells;
	struct decimal decimal;
	struct likwid_results results;
	struct likwid_notes notes;
	struct name_cache events;
	VECTOR(uint64_t) last_result; /* for each column of an event, from 1 */
	struct names groups; /* each is named by a hash of its columns */
	bool noted_nameless;

	/* The table that the current line is in. */
	enum part part;
	char delimiter;
	size_t num_events;
	bool ruled; /* the last line was a rule */

	/* The result at hand. */
	bool has_events;
	struct names threads;
	VECTOR(struct row_columns) columns; /* for each row of its tables */
	VECTOR(struct runtime) runtimes; /* for each thread */
	uint64_t num_results; /* before it */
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

/* The runtime is printed up to three times, and which has the most digits depends on its size. */
static void offer_time(struct runtime *runtime, const char *text, double seconds)
{
	double step = number_step(text);

	if (!isnan(seconds) && !(runtime->step <= step))
		*runtime = (struct runtime){ seconds, step };
}

/* @cells has one for each thread. Without them, the columns lose their values. */
static int take_values(struct likwid *likwid, struct row_columns columns, const struct cell *cells)
{
	struct reader *reader = &likwid->reader;

	if (spool_write(&reader->spool, &columns, sizeof(columns)) ||
	    vector_push(&likwid->columns, columns))
		return -1;
	for (size_t thread = 0; thread < likwid->threads.list.count; thread++) {
		double value = NAN;

		if ((cells && likwid_parse_number(reader->input, &cells[thread], &likwid->decimal,
						  &value)) ||
		    spool_write(&reader->spool, &value, sizeof(value)))
			return -1;
		if (cells &&
		    (columns.both == likwid->results.time || columns.event == likwid->results.time))
			offer_time(&likwid->runtimes.at[thread], cells[thread].text, value);
	}
	return 0;
}

static int take_column(struct likwid *likwid, int column, const struct cell *cells)
{
	return column < 0 ? -1 : take_values(likwid, (struct row_columns){ column, -1, -1 }, cells);
}

/*
 * A register counts another event in each group, and an event may be in several registers, so
 * group files use a column that is named for both. Each name alone is there for convenience.
 */
static int add_event(struct likwid *likwid, const char *event, const char *counter,
		     struct row_columns *columns)
{
	enum quantity quantity =
		perfcntr_likwid_counts(counter) ? QUANTITY_COUNT : QUANTITY_SETTING;
	struct reader *reader = &likwid->reader;
	int known = (int)reader->source.columns.list.count;
	char both[MAX_NAME_LENGTH + 1];

	snprintf(both, sizeof(both), "%s@%s", event, counter);
	*columns = (struct row_columns){ reader_show_column(reader, both, quantity), -1, -1 };
	if (columns->both >= 0)
		columns->counter = reader_add_column(reader, counter, quantity);
	/* The register had another event in an earlier group, so its counts do not add up. */
	if (columns->both == known && columns->counter >= 0 && columns->counter < known)
		reader->source.declarations.at[columns->counter].quantity = QUANTITY_OTHER;
	/* With options, as in PMC0:EDGEDETECT, it is not the plain event that is counted. */
	if (columns->counter < 0 || strchr(counter, ':'))
		return min(columns->counter, 0);
	columns->event = reader_add_column(reader, event, quantity);
	while ((int)likwid->last_result.count <= columns->event)
		if (vector_push(&likwid->last_result, 0))
			return -1;
	return min(columns->event, 0);
}

static int find_event(struct likwid *likwid, const struct cell *event, const struct cell *counter,
		      struct row_columns *columns)
{
	size_t length = event->length + 1 + counter->length;
	const struct row_columns *known;
	char key[MAX_NAME_LENGTH];

	if (length > sizeof(key))
		return add_event(likwid, event->text, counter->text, columns);
	memmove(key, event->text, event->length + 1);
	memmove(key + event->length + 1, counter->text, counter->length);
	known = name_cache_find(&likwid->events, key, length);
	if (known) {
		*columns = *known;
		return 0;
	}
	if (add_event(likwid, event->text, counter->text, columns))
		return -1;
	return name_cache_add(&likwid->events, key, length, columns, sizeof(*columns));
}

static int take_event(struct likwid *likwid, const struct cell *cells)
{
	struct row_columns columns;
	uint64_t *last_result;

	likwid->num_events++;
	if (cells->length == strlen(LIKWID_RUNTIME) && !strcasecmp(cells->text, LIKWID_RUNTIME))
		return take_column(likwid, likwid->results.time, cells + 2);
	if (find_event(likwid, &cells[0], &cells[1], &columns) ||
	    take_values(likwid, columns, cells + 2))
		return -1;
	if (columns.event < 0)
		return 0;
	/* The name alone of an event that two registers count could mean either. */
	last_result = &likwid->last_result.at[columns.event];
	if (*last_result == likwid->num_results + 1)
		return take_column(likwid, columns.event, NULL);
	*last_result = likwid->num_results + 1;
	return 0;
}

static int take_row(struct likwid *likwid, const struct cell *cells, size_t count)
{
	size_t expected = likwid->threads.list.count + 1 + (likwid->part == PART_EVENTS);
	struct reader *reader = &likwid->reader;
	struct input *input = reader->input;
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
		name = strcasecmp(name, REGION_RUNTIME) ? name : PERFCNTR_TIME;
		return take_column(likwid, reader_add_column(reader, name, QUANTITY_COUNT),
				   cells + 1);
	}
	if (!strcasecmp(name, LIKWID_RUNTIME) &&
	    take_column(likwid, likwid->results.time, cells + 1))
		return -1;
	return take_column(likwid, reader_show_column(reader, name, QUANTITY_UNDECLARED),
			   cells + 1);
}

static int begin_result(struct likwid *likwid, const struct cell *threads, size_t count)
{
	struct reader *reader = &likwid->reader;
	const struct result result = { count, reader->input->number, likwid->notes.hertz };

	likwid->runtimes.count = likwid->columns.count = 0;
	for (size_t i = 0; i < count; i++)
		if (perfcntr_names_add(&likwid->threads, threads[i].text) < 0 ||
		    vector_push(&likwid->runtimes, (struct runtime){ NAN, NAN }))
			return -1;
	if (!count || likwid->threads.list.count != count)
		return input_fail(reader->input, "the table needs one column for each thread");
	if (spool_write(&reader->spool, &result, sizeof(result)) ||
	    spool_write_text(&reader->spool, likwid->notes.region))
		return -1;
	*likwid->notes.region = '\0';
	return 0;
}

/* Results with the same rows are of one group. Its number would not do: joined runs all have 1. */
static int take_group(struct likwid *likwid)
{
	struct perfcntr_source *source = &likwid->reader.source;
	uint64_t hash = 0;
	char name[17];
	int group;

	for (size_t i = 0; i < likwid->columns.count; i++)
		hash = hash_mix(hash, likwid->columns.at[i].both);
	snprintf(name, sizeof(name), "%llx", (u64)hash);
	group = perfcntr_names_add(&likwid->groups, name);
	if (group < 0)
		return -1;
	for (size_t i = 0; i < likwid->columns.count; i++) {
		const struct row_columns *row = &likwid->columns.at[i];
		const int columns[] = { row->both, row->counter, row->event };

		for (size_t c = 0; c < ARRAY_SIZE(columns) && columns[c] >= 0; c++)
			source->declarations.at[columns[c]].groups |= group_bit(group);
	}
	return vector_push(&source->row_groups, group);
}

static int end_result(struct likwid *likwid)
{
	const struct row_columns none = { SPOOL_END, -1, -1 };
	struct spool *spool = &likwid->reader.spool;

	likwid->num_results++;
	if (take_group(likwid) || spool_write(spool, &none, sizeof(none)))
		return -1;
	for (size_t i = 0; i < likwid->threads.list.count; i++)
		if (spool_write(spool, &likwid->runtimes.at[i], sizeof(struct runtime)) ||
		    spool_write_text(spool, likwid->threads.list.at[i]))
			return -1;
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
	if (part == PART_REGION && !*likwid->notes.region && !likwid->noted_nameless) {
		input_note(
			likwid->reader.input,
			"this region has no name, since the title above it is missing or altered");
		likwid->noted_nameless = true;
	}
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
	likwid->has_events = false;
	while (!next && (more = input_next(input)) > 0)
		next = take_line(likwid, input->line + strspn(input->line, " "));
	if (more < 0 || next < 0 || end_table(likwid, !more))
		return -1;
	if (next)
		input_unread(input);
	if (!likwid->has_events && likwid->threads.list.count)
		return input_fail(input, "the region has no events; is the file cut short?");
	return likwid->has_events && end_result(likwid) ? -1 : likwid->has_events;
}

static int likwid_open(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;
	int more;

	if (reader->opts.scope_column && strcasecmp(reader->opts.scope_column, "region") != 0)
		return input_fail(reader->input,
				  "for likwid-perfctr's output, only 'region' can name the scopes");
	likwid->results.names_regions = reader->opts.scope_column;
	reader->source.shape.kind = PERFCNTR_SCOPE_THREAD;
	likwid->decimal.stated = reader_decimal(reader);
	likwid->results.time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	likwid->results.inverse_clock = reader_add_column(reader, INVERSE_CLOCK, QUANTITY_SETTING);
	if (likwid->results.time < 0 || likwid->results.inverse_clock < 0)
		return -1;
	input_rewind(reader->input, true);
	while ((more = read_result(likwid)) > 0)
		;
	if (more || likwid->num_results)
		return more;
	return input_fail(reader->input, "likwid-perfctr's output ends with no table of events; "
					 "did the run fail, or is it from before release 4?");
}

static int likwid_next(struct reader *reader)
{
	return likwid_results_next(&((struct likwid *)reader)->results, reader);
}

static void likwid_free(struct reader *reader)
{
	struct likwid *likwid = (struct likwid *)reader;

	perfcntr_names_free(&likwid->threads);
	name_cache_free(&likwid->events);
	free(likwid->last_result.at);
	perfcntr_names_free(&likwid->groups);
	free(likwid->columns.at);
	free(likwid->runtimes.at);
	cells_free(&likwid->cells);
	likwid_results_free(&likwid->results);
}

const struct reader_format likwid_format = {
	.size = sizeof(struct likwid),
	.open = likwid_open,
	.next = likwid_next,
	.free = likwid_free,
};
