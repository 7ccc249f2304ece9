// SPDX-License-Identifier: MIT
/*
 * The timeline of "likwid-perfctr -t". Headings name the threads, and each group's events or
 * metrics. A row has its group, the numbers of names and threads, the seconds since the start, and
 * then for each name a value for each thread. Headings and rows go to different streams and may
 * come in any order, so the file is read once for the one and again for the other.
 */
#include "likwid.h"
#include "reader.h"
#include "table.h"

#define LEADING_CELLS 4
#define MAX_GROUPS 256

/* Events that are no counts. Tables show that by the register, which a timeline does not name. */
#define READINGS "TEMP_CORE|VOLTAGE_CORE"

struct group {
	int *columns;
	size_t count;
	int runtime; /* which of them is the interval's length, or -1 */
};

struct timeline {
	struct reader reader;
	struct cells cells;
	struct decimal decimal;
	struct names threads;
	struct group groups[MAX_GROUPS];
	size_t num_groups;
	int time;
	bool starts_late; /* the first intervals are missing */

	/* The row at hand. */
	const struct group *group;
	size_t next_thread;
	uint64_t num_rows, start_ns, end_ns;
};

/* Returns what follows "# WORD" in a heading, or NULL. */
static const char *after_heading(const char *line, const char *word)
{
	line += strspn(line, " \"");
	if (*line != '#')
		return NULL;
	line += strspn(line, "# ");
	return strncasecmp(line, word, strlen(word)) ? NULL : line + strlen(word);
}

/* As LIKWID writes one to a terminal. */
static bool is_spaced_row(const char *line)
{
	double numbers[3];
	size_t count = 0;

	for (; *line; count++) {
		size_t length = strcspn(line, " ");

		if (count < ARRAY_SIZE(numbers) && !digits_parse(line, length, &numbers[count]))
			return false;
		line += length + strspn(line + length, " ");
	}
	return count > LEADING_CELLS && (double)count == LEADING_CELLS + numbers[1] * numbers[2];
}

bool timeline_recognises(const char *line)
{
	return (after_heading(line, "GID") && strcasestr(line, "CpuCount")) || is_spaced_row(line);
}

static int take_threads(struct timeline *timeline, const char *text)
{
	perfcntr_names_free(&timeline->threads);
	while ((text = strpbrk(text, "0123456789"))) {
		size_t length = strspn(text, "0123456789");
		char name[32];

		snprintf(name, sizeof(name), "HWThread %.*s", (int)min(length, 16), text);
		if (perfcntr_names_add(&timeline->threads, name) < 0)
			return -1;
		text += length;
	}
	return 0;
}

static int take_group(struct timeline *timeline, const char *text)
{
	struct reader *reader = &timeline->reader;
	const struct cells *cells = &timeline->cells;
	const char *delimiter = strpbrk(text, LIKWID_DELIMITERS);
	struct group *group;
	bool has_events;

	if (timeline->num_groups == MAX_GROUPS)
		return input_fail(reader->input, "more than the limit of %d groups", MAX_GROUPS);
	if (cells_split(&timeline->cells, reader->input, delimiter ? *delimiter : '|'))
		return -1;
	if (cells->used <= LEADING_CELLS)
		return input_fail(reader->input, "the heading names no event or metric");
	has_events = is_one_of(cells->at[1].text, "EventCount");
	group = &timeline->groups[timeline->num_groups++];
	*group = (struct group){ .count = cells->used - LEADING_CELLS, .runtime = -1 };
	if (!arena_array(&reader->source.arena, group->columns, group->count))
		return -1;
	for (size_t i = 0; i < group->count; i++) {
		const char *name = cells->at[LEADING_CELLS + i].text;

		group->columns[i] = reader_show_column(reader, name,
						       has_events && !is_one_of(name, READINGS) ?
							       QUANTITY_COUNT :
							       QUANTITY_UNDECLARED);
		if (group->columns[i] < 0)
			return -1;
		reader->source.declarations.at[group->columns[i]].groups |=
			group_bit(timeline->num_groups - 1);
		if (!strcasecmp(name, LIKWID_RUNTIME))
			group->runtime = (int)i;
	}
	return 0;
}

/* Splits the line, and gives the three whole numbers that start a row. Returns 0 if it is none. */
static int split_row(struct timeline *timeline, double numbers[3])
{
	struct input *input = timeline->reader.input;
	const struct cells *cells = &timeline->cells;
	size_t indent = strspn(input->line, " ");
	const char *next = input->line + indent + strspn(input->line + indent, "\"0123456789");
	char delimiter = next[strspn(next, " ")];

	if (next == input->line + indent || !delimiter)
		return 0;
	if (!strchr(LIKWID_DELIMITERS, delimiter))
		delimiter = ' ';
	input->length -= indent;
	memmove(input->line, input->line + indent, input->length + 1);
	if (cells_split(&timeline->cells, input, delimiter))
		return -1;
	for (size_t i = 0; i < 3; i++)
		if (i == cells->used ||
		    !digits_parse(cells->at[i].text, cells->at[i].length, &numbers[i]))
			return 0;
	return 1;
}

static int parse_cell(struct timeline *timeline, size_t cell, double *value)
{
	return likwid_parse_number(timeline->reader.input, &timeline->cells.at[cell],
				   &timeline->decimal, value);
}

/* Whether the line is a row with a time. Faults are reported when it is read again. */
static bool peek_at_end(struct timeline *timeline, double *seconds)
{
	double numbers[3];

	return split_row(timeline, numbers) > 0 && timeline->cells.used >= LEADING_CELLS &&
	       !parse_cell(timeline, LEADING_CELLS - 1, seconds);
}

static int timeline_open(struct reader *reader)
{
	struct timeline *timeline = (struct timeline *)reader;
	double ends[3];
	size_t num_ends = 0;
	int more;

	reader->source.shape = (struct run_shape){ .kind = PERFCNTR_SCOPE_THREAD, .timed = true };
	timeline->decimal.stated = reader_decimal(reader);
	timeline->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	if (timeline->time < 0)
		return -1;
	while ((more = input_next(reader->input)) > 0) {
		const char *line = reader->input->line, *group = after_heading(line, "GID");
		const char *threads = after_heading(line, "HWThreads");

		threads = threads ? threads : after_heading(line, "Cores");
		if ((threads && take_threads(timeline, threads)) ||
		    (group && take_group(timeline, group)))
			return -1;
		if (num_ends < ARRAY_SIZE(ends))
			num_ends += peek_at_end(timeline, &ends[num_ends]);
	}
	timeline->starts_late =
		num_ends == ARRAY_SIZE(ends) &&
		lacks_first_rows(ends[0], fmax(ends[1] - ends[0], ends[2] - ends[1]));
	if (!more && !timeline->num_groups)
		return input_fail(reader->input,
				  "likwid-perfctr's timeline lacks the heading that names its "
				  "values; save both of its streams with 2>&1, or give it -o FILE");
	return more;
}

static int timeline_start(struct reader *reader)
{
	input_rewind(reader->input, true);
	return 0;
}

static int begin_row(struct timeline *timeline, const double numbers[3])
{
	const struct cells *cells = &timeline->cells;
	struct input *input = timeline->reader.input;
	double width = LEADING_CELLS + numbers[1] * numbers[2], seconds;
	size_t num_threads = timeline->threads.list.count;

	if (numbers[0] < 1 || numbers[0] > (double)timeline->num_groups)
		return input_fail(input, "the row's group has no heading");
	timeline->group = &timeline->groups[(size_t)numbers[0] - 1];
	if (numbers[1] != (double)timeline->group->count || numbers[2] != (double)num_threads ||
	    !num_threads || (double)cells->count < width || (double)cells->used > width)
		return input_fail(input, "the row does not fit the headings of its threads and "
					 "group; is the file cut short?");
	if (parse_cell(timeline, LEADING_CELLS - 1, &seconds))
		return -1;
	if (!is_sound_time(seconds))
		return input_fail(input, "the row lacks the seconds since the start");
	timeline->start_ns = timeline->end_ns;
	timeline->end_ns = llround(seconds * 1e9);
	if (timeline->end_ns <= timeline->start_ns)
		return input_fail(input, "the row does not follow the one above it in time; if two "
					 "runs were joined, split the file");
	input_note_if_cut(input);
	timeline->next_thread = 0;
	timeline->num_rows++;
	if (timeline->num_groups > 1 &&
	    vector_push(&timeline->reader.source.row_groups, timeline->group - timeline->groups))
		return -1;
	return 1;
}

/*
 * Whether a line ends with as many numbers as a row has. That is a row with other output before it,
 * and skipping it would make the next interval seem twice as long.
 */
static bool ends_like_row(const struct timeline *timeline, const char *line)
{
	size_t numbers = 0;

	if (*line == '#')
		return false;
	for (; *line; line += strspn(line, " " LIKWID_DELIMITERS)) {
		numbers = strchr("0123456789-", *line) ? numbers + 1 : 0;
		line += strcspn(line, " " LIKWID_DELIMITERS);
	}
	for (size_t i = 0; i < timeline->num_groups; i++)
		if (numbers + 1 >=
		    LEADING_CELLS + timeline->groups[i].count * timeline->threads.list.count)
			return true;
	return false;
}

/* Lines of the program's own, and warnings, are among the rows. */
static int read_row(struct timeline *timeline)
{
	struct input *input = timeline->reader.input;
	double numbers[3];
	int more;

	while ((more = input_next(input)) > 0) {
		int found = split_row(timeline, numbers);

		if (found)
			return found < 0 ? -1 : begin_row(timeline, numbers);
		if (ends_like_row(timeline, input->line))
			return input_fail(
				input,
				"the row does not start with its group; if other output got in, "
				"give likwid-perfctr -o FILE");
	}
	if (!more && !timeline->num_rows)
		return input_fail(input, "likwid-perfctr's timeline has headings but no rows; save "
					 "both of its streams with 2>&1, or give it -o FILE");
	return more;
}

static int timeline_next(struct reader *reader)
{
	struct timeline *timeline = (struct timeline *)reader;
	const struct strings *threads = &timeline->threads.list;
	int more = timeline->num_rows && timeline->next_thread < threads->count ?
			   1 :
			   read_row(timeline);
	double seconds = (double)(timeline->end_ns - timeline->start_ns) / 1e9;
	size_t thread = timeline->next_thread++;

	if (more <= 0)
		return more;
	if (timeline->starts_late && timeline->num_rows == 1)
		seconds = NAN;
	for (size_t i = 0; i < timeline->group->count; i++) {
		int column = timeline->group->columns[i];
		double value;

		if (parse_cell(timeline, LEADING_CELLS + i * threads->count + thread, &value))
			return -1;
		if (reader_has(reader, column))
			return input_fail(reader->input, "two columns are named %s; rename one",
					  source_column(&reader->source, column));
		reader_set(reader, column, value);
		if ((int)i == timeline->group->runtime && value > 0)
			seconds = value;
	}
	reader_set_seconds(reader, timeline->time, seconds);
	reader->block->time_ns[reader->sample] = timeline->end_ns;
	reader->block->row[reader->sample] = timeline->num_rows - 1;
	return reader_set_scope(reader, threads->at[thread], NULL) ? -1 : 1;
}

static void timeline_free(struct reader *reader)
{
	struct timeline *timeline = (struct timeline *)reader;

	perfcntr_names_free(&timeline->threads);
	cells_free(&timeline->cells);
}

const struct reader_format timeline_format = {
	.size = sizeof(struct timeline),
	.open = timeline_open,
	.start = timeline_start,
	.next = timeline_next,
	.free = timeline_free,
};
