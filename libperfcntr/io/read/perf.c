// SPDX-License-Identifier: MIT
/* The output of "perf stat". A run is a row, or with -I each interval is. */
#include "name_cache.h"
#include "perf.h"
#include "reader.h"
#include "table.h"

#define OUR_PMU "adreno/"
#define TWIN_PREFIX "BV_"
#define MAX_REPEATS 64
#define WHOLE_SHARE 10000 /* perf prints hundredths of a percent */

/* Where a row's length comes from, the best last. */
enum clock {
	CLOCK_NONE,
	CLOCK_RUNNING, /* our PMU counts on one CPU, so an event without gaps ran all the time */
	CLOCK_EVENT, /* duration_time */
	CLOCK_ELAPSED,
};

/* What an event's name stands for. */
struct event {
	int columns[2]; /* under perf's name, and for one of ours under its counter's; or -1 */
	bool is_duration;
};

/* In the spool, this follows a row's values, whose tags are their parts of WHOLE_SHARE. */
struct row_times {
	double start, end, seconds;
};

struct perf {
	struct reader reader;
	struct perf_parser parser;
	struct perf_line line;
	bool has_line; /* that is the next row's */
	bool has_intervals, has_runs, has_lengths;
	bool starts_late; /* the first intervals are missing */
	int time;
	struct name_cache events;
	VECTOR(uint64_t) last_row; /* for each column, from 1 */

	/* The row at hand. */
	uint64_t row;
	struct row_times times;
	enum clock clock;
	struct event event; /* of the last count */
	bool is_repeat; /* that has a column such as NAME#2 */
};

static void offer_length(struct perf *perf, enum clock clock, double seconds)
{
	if (clock > perf->clock && !isnan(seconds)) {
		perf->clock = clock;
		perf->times.seconds = seconds;
	}
}

/* An event that is in several groups is NAME, then NAME#2 and so on. */
static int find_column(struct perf *perf, const char *event, enum quantity quantity, bool shown)
{
	struct reader *reader = &perf->reader;
	char name[MAX_EVENT_BYTES + 16];

	for (int repeat = 1; repeat <= MAX_REPEATS; repeat++) {
		const char *wanted = repeat > 1 ? name : event;
		int column;

		if (repeat > 1)
			snprintf(name, sizeof(name), "%s#%d", event, repeat);
		column = shown ? reader_show_column(reader, wanted, quantity) :
				 reader_add_column(reader, wanted, quantity);
		if (column < 0)
			return -1;
		while (perf->last_row.count <= (size_t)column)
			if (vector_push(&perf->last_row, 0))
				return -1;
		if (perf->last_row.at[column] != perf->row) {
			perf->last_row.at[column] = perf->row;
			return column;
		}
		perf->is_repeat = true;
	}
	return input_fail(reader->input,
			  "a run has this event more than %d times; if these are separate runs, "
			  "save them with perf stat --append -o FILE",
			  MAX_REPEATS);
}

/* With NaN for @value, this only marks the last count. */
static int spool_count(struct perf *perf, double value)
{
	double percent = perf->line.percent;
	/* A count that has a value did run, even if that rounds to 0.00%. */
	int share = percent < 100 ? (int)fmax(rint(100 * percent), 1) : WHOLE_SHARE;
	const int *columns = perf->event.columns;

	for (size_t i = 0; i < ARRAY_SIZE(perf->event.columns) && columns[i] >= 0; i++)
		if (spool_write_value(&perf->reader.spool, columns[i], share, value))
			return -1;
	return 0;
}

/* The PMU calls a twin in the binning pipe BV_SP_BUSY_CYCLES, and formulas BV_SP.SP_BUSY_CYCLES. */
static void name_twin(const struct perfcntr_chip *chip, char name[MAX_EVENT_BYTES])
{
	struct perfcntr_counter_info counter = { .size = sizeof(counter) };
	struct perfcntr_group_info group = { .size = sizeof(group) };
	int index = perfcntr_chip_match_counter(chip, name + strlen(TWIN_PREFIX));

	if (index >= 0 && !perfcntr_chip_describe_counter(chip, index, &counter) &&
	    !perfcntr_chip_describe_group(chip, counter.group, &group))
		snprintf(name, MAX_EVENT_BYTES, TWIN_PREFIX "%s.%s", group.name, counter.name);
}

/* Gives the NAME of adreno/NAME/. */
static bool is_our_event(const struct perfcntr_chip *chip, const char *event,
			 char counter[MAX_EVENT_BYTES])
{
	if (strncasecmp(event, OUR_PMU, strlen(OUR_PMU)) != 0)
		return false;
	event += strlen(OUR_PMU);
	snprintf(counter, MAX_EVENT_BYTES, "%.*s", (int)strcspn(event, "/"), event);
	if (chip && !strncasecmp(counter, TWIN_PREFIX, strlen(TWIN_PREFIX)))
		name_twin(chip, counter);
	return *counter;
}

static int look_up_event(struct perf *perf)
{
	const struct perf_line *line = &perf->line;
	enum quantity quantity =
		is_one_of(line->unit, PERF_COUNT_UNITS) ? QUANTITY_COUNT : QUANTITY_UNDECLARED;
	char counter[MAX_EVENT_BYTES];
	bool is_ours = is_our_event(perf->reader.opts.chip, line->event, counter);

	perf->event = (struct event){ { -1, -1 }, starts_with(line->event, "duration_time") };
	for (int i = 0; i <= is_ours; i++) {
		perf->event.columns[i] =
			find_column(perf, i ? counter : line->event, quantity, i == is_ours);
		if (perf->event.columns[i] < 0)
			return -1;
		reader_state_unit(&perf->reader, perf->event.columns[i], line->unit);
	}
	return 0;
}

static bool row_has(const struct perf *perf, int column)
{
	return column >= 0 && perf->last_row.at[column] == perf->row;
}

/* The cache has the columns of an event's first count in a row. Repeats are looked up. */
static int find_event(struct perf *perf)
{
	const struct perf_line *line = &perf->line;
	const struct event *known = name_cache_find(&perf->events, line->event, line->event_length);

	if (known && !row_has(perf, known->columns[0]) && !row_has(perf, known->columns[1])) {
		perf->event = *known;
		for (size_t i = 0; i < ARRAY_SIZE(known->columns) && known->columns[i] >= 0; i++)
			perf->last_row.at[known->columns[i]] = perf->row;
		return 0;
	}
	perf->is_repeat = false;
	if (look_up_event(perf))
		return -1;
	if (known || perf->is_repeat)
		return 0;
	return name_cache_add(&perf->events, line->event, line->event_length, &perf->event,
			      sizeof(perf->event));
}

static int take_count(struct perf *perf)
{
	const struct perf_line *line = &perf->line;

	input_note_if_cut(perf->reader.input);
	if (find_event(perf))
		return -1;
	if (perf->event.columns[1] >= 0 && line->percent == 100 && !isnan(line->value))
		offer_length(perf, CLOCK_RUNNING, line->running_ns / 1e9);
	if (perf->event.is_duration && !strcmp(line->unit, "ns"))
		offer_length(perf, CLOCK_EVENT, line->value / 1e9);
	return spool_count(perf, line->value);
}

static int begin_row(struct perf *perf)
{
	double end = perf->line.end;

	perf->row++;
	perf->has_intervals |= !isnan(end);
	perf->has_runs |= isnan(end);
	if (perf->has_intervals &&
	    (perf->has_runs || !(end > perf->times.end) || !is_sound_time(end)))
		return input_fail(
			perf->reader.input,
			"this interval does not follow what is above it; if two runs were "
			"joined, split the file");
	perf->times.start = perf->times.end;
	perf->times.end = end;
	offer_length(perf, CLOCK_ELAPSED, perf->times.end - perf->times.start);
	return 0;
}

/* Returns 1, or 0 at the end. */
static int read_row(struct perf *perf)
{
	struct input *input = perf->reader.input;
	const struct perf_line *line = &perf->line;
	bool has_counts = false;
	int more = 1;

	perf->clock = CLOCK_NONE;
	perf->times.seconds = NAN;
	while (perf->has_line || (more = input_next(input)) > 0) {
		if (!perf->has_line && perf_parse_line(&perf->parser, input, &perf->line))
			return -1;
		perf->has_line = false;
		/* --summary repeats the intervals' counts. */
		if (line->kind == PERF_OTHER || (perf->has_intervals && isnan(line->end)))
			continue;
		if (has_counts && (line->kind == PERF_RUN ||
				   (!isnan(line->end) && line->end != perf->times.end))) {
			perf->has_line = true;
			break;
		}
		if (line->kind == PERF_COUNT &&
		    ((!has_counts && begin_row(perf)) || take_count(perf)))
			return -1;
		has_counts |= line->kind == PERF_COUNT;
		/* The shares below are not the last count's. */
		if (line->kind == PERF_METRICS)
			perf->event = (struct event){ .columns = { -1, -1 } };
		if (has_counts && line->kind == PERF_SHARE && spool_count(perf, NAN))
			return -1;
		if (has_counts && line->kind == PERF_ELAPSED)
			offer_length(perf, CLOCK_ELAPSED, line->value);
	}
	return more < 0 ? -1 : has_counts;
}

/*
 * Looks ahead for the delimiter of -x or the heading of -I. Without them, a first count that is
 * broken, or has other output before it on its line, would pass for the program's own text.
 */
static int learn_form(struct perf *perf)
{
	struct perf_parser *parser = &perf->parser;
	struct input *input = perf->reader.input;
	struct lookahead seen = { 0 };
	int more;

	while ((more = input_next(input)) > 0) {
		if (perf_parse_line(parser, input, &perf->line))
			return -1;
		if (parser->delimiter || parser->has_heading ||
		    !look_further(&seen, input, LOOKAHEAD_BYTES))
			break;
	}
	parser->in_block = false;
	input_rewind(input, true);
	return min(more, 0);
}

static int perf_open(struct reader *reader)
{
	struct perf *perf = (struct perf *)reader;
	double first = 0, longest = 0;
	int more;

	perf->parser.decimal.stated = reader_decimal(reader);
	if (learn_form(perf))
		return -1;
	while ((more = read_row(perf)) > 0) {
		if (spool_write_value(&reader->spool, SPOOL_END, 0, 0) ||
		    spool_write(&reader->spool, &perf->times, sizeof(perf->times)))
			return -1;
		perf->has_lengths |= perf->clock != CLOCK_NONE;
		if (perf->row == 1)
			first = perf->times.seconds;
		else
			longest = fmax(longest, perf->times.seconds);
	}
	perf->starts_late =
		perf->has_intervals && perf->row > 2 && lacks_first_rows(first, longest);
	reader->source.shape.timed = perf->has_intervals;
	reader->source.shape.kind =
		perf->has_intervals ? PERFCNTR_SCOPE_INTERVAL : PERFCNTR_SCOPE_COMMAND;
	perf->time = -1;
	if (more || !perf->has_lengths)
		return more;
	perf->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	return min(perf->time, 0);
}

static int perf_next(struct reader *reader)
{
	const struct perf *perf = (struct perf *)reader;
	struct spooled_value count;
	struct row_times times;
	int more;

	if (spool_at_end(&reader->spool))
		return 0;
	while ((more = spool_read_value(&reader->spool, &count)) > 0) {
		reader_set(reader, count.column, count.value);
		if (count.tag == WHOLE_SHARE)
			continue;
		reader_mark(reader, count.column, PERFCNTR_SCALED);
		reader_set_share(reader, count.column, (double)count.tag / WHOLE_SHARE);
	}
	if (more < 0 || spool_read(&reader->spool, &times, sizeof(times)))
		return -1;
	if (perf->has_intervals) {
		uint64_t end_ns = llround(times.end * 1e9);

		reader->block->time_ns[reader->sample] = end_ns;
		times.seconds = (double)(end_ns - llround(times.start * 1e9)) / 1e9;
	}
	if (!perf->starts_late || reader->next_row > 1)
		reader_set_seconds(reader, perf->time, times.seconds);
	return 1;
}

static void perf_free(struct reader *reader)
{
	struct perf *perf = (struct perf *)reader;

	perf_parser_free(&perf->parser);
	name_cache_free(&perf->events);
	free(perf->last_row.at);
}

const struct reader_format perf_format = {
	.size = sizeof(struct perf),
	.open = perf_open,
	.next = perf_next,
	.free = perf_free,
};
