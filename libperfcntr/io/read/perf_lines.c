// SPDX-License-Identifier: MIT
/* perf writes a count as text, or between delimiters with -x; for -j, see perf_json.c. */
#include <math.h>

#include "base/text.h"
#include "perf.h"
#include "table.h"

#define BLANKS " \t"
#define DELIMITERS ",;\t|"
#define BLOCK_TITLE "Performance counter stats for"
#define TIMESTAMP_DECIMALS 9
/* Before a count, -A and its like put a CPU, core or thread, and perhaps how many CPUs that is. */
#define MAX_PLACE_CELLS 2

int perf_refuse_split(const struct input *input)
{
	return input_fail(input, "perf stat's counts for each CPU, core, thread or cgroup are not "
				 "read; run it without -A, -G and the --per options");
}

static int refuse_line(const struct input *input)
{
	return input_fail(input, "expected a count and an event, as perf stat writes them");
}

size_t perf_absence_length(const char *text)
{
	if (*text != '<')
		return 0;
	if (!strncasecmp(text, "<not counted>", strlen("<not counted>")) ||
	    !strncasecmp(text, "<not supported>", strlen("<not supported>")))
		return strcspn(text, ">") + 1;
	return 0;
}

/* Runs of digits are too short for strspn() to pay. */
static size_t count_digits(const char *text)
{
	size_t count = 0;

	while (is_digit(text[count]))
		count++;
	return count;
}

static const char *skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

static bool starts_remark(char c)
{
	return c == '#' || c == '(' || c == '[';
}

/* Keeps what fits, and returns its length. */
static size_t copy(char *to, size_t size, const char *text, size_t length)
{
	length = min(length, size - 1);
	memmove(to, text, length);
	to[length] = '\0';
	return length;
}

void perf_set_unit(struct perf_line *line, const char *text, size_t length)
{
	copy(line->unit, sizeof(line->unit), text, length);
}

void perf_set_event(struct perf_line *line, const char *text, size_t length)
{
	line->event_length = copy(line->event, sizeof(line->event), text, length);
}

/* The length of what separates two groups of digits in some locale, or 0. */
static size_t mark_length(const char *text)
{
	size_t length = *text == '.' || *text == ',' || *text == '\'';

	if (*text == ' ')
		return count_digits(text + 1) == 3;
	while (length < 3 && text[length] & 0x80)
		length++;
	return length && is_digit(text[length]) ? length : 0;
}

/*
 * Reads a number in any locale, and returns its end or NULL. A count never has three decimals, so
 * unless it is in @seconds, three last digits are thousands.
 */
static const char *parse_local(const char *text, bool seconds, double *value)
{
	char plain[64];
	size_t used = 0;

	for (size_t skip = 0; is_digit(text[skip]); skip = mark_length(text)) {
		size_t digits = count_digits(text + skip);

		if (used + digits + 1 > sizeof(plain))
			return NULL;
		if (skip && (seconds || digits != 3) && !mark_length(text + skip + digits))
			plain[used++] = '.';
		for (text += skip; is_digit(*text); text++)
			plain[used++] = *text;
	}
	return used && (digits_parse(plain, used, value) || float_parse(plain, used, value)) ?
		       text :
		       NULL;
}

static bool parse_timestamp(struct perf_parser *parser, const char *text, size_t length,
			    double *end)
{
	if (length && length == parser->stamp_length && !memcmp(text, parser->stamp, length)) {
		*end = parser->stamp_seconds;
		return true;
	}
	if (!parse_local(text, true, end))
		return false;
	parser->stamp_length = copy(parser->stamp, sizeof(parser->stamp), text,
				    length < sizeof(parser->stamp) ? length : 0);
	parser->stamp_seconds = *end;
	return true;
}

static const char *after_timestamp(struct perf_parser *parser, const char *text, double *end)
{
	const char *mark = text + count_digits(text), *rest;

	if (mark == text || (*mark != '.' && *mark != ',') ||
	    count_digits(mark + 1) != TIMESTAMP_DECIMALS || mark[1 + TIMESTAMP_DECIMALS] != ' ')
		return NULL;
	mark += 1 + TIMESTAMP_DECIMALS;
	rest = mark + strspn(mark, BLANKS);
	/* A run's own times look the same, and with -x a delimiter follows. */
	if (!is_digit(*rest) &&
	    (!strncasecmp(rest, "seconds ", strlen("seconds ")) || strchr("+" DELIMITERS, *rest)))
		return NULL;
	return parse_timestamp(parser, text, mark - text, end) ? rest : NULL;
}

/*
 * A timestamp may follow output of the program that had no line end. It must still be found, or the
 * next interval would seem twice as long.
 */
static const char *find_timestamp(struct perf_parser *parser, const char *text, double *end)
{
	const char *rest = after_timestamp(parser, text, end);

	while (!rest && parser->has_heading && (text = strchr(text, ' ')))
		rest = after_timestamp(parser, ++text, end);
	return rest;
}

static bool is_heading(const char *text)
{
	return *text == '#' && starts_with(text + 1 + strspn(text + 1, BLANKS), "time ") &&
	       strstr(text, " counts ") && strstr(text, " events");
}

/* "(49.98%)", or in old releases "[49.98%]"; unlike the "( +- 0.67% )" of -r. */
static double find_share(const char *text)
{
	for (; (text = strpbrk(text, "([")); text++) {
		double percent;
		const char *end = parse_local(text + 1 + strspn(text + 1, " "), true, &percent);

		if (end && *end == '%')
			return percent;
	}
	return NAN;
}

/* What follows the count: perhaps a unit, the event, perhaps a cgroup, and remarks. */
static int parse_words(const struct input *input, const char *text, struct perf_line *line)
{
	bool is_close = *text == ' ' && !is_space(text[1]);
	const char *words[3];
	size_t lengths[ARRAY_SIZE(words)], count = 0;

	if (!is_space(*text))
		return refuse_line(input);
	for (; count < ARRAY_SIZE(words); text += lengths[count++]) {
		text += strspn(text, BLANKS);
		if (!*text || starts_remark(*text))
			break;
		words[count] = text;
		lengths[count] = strcspn(text, BLANKS);
	}
	if (!count)
		return refuse_line(input);
	if (count > 1)
		perf_set_unit(line, words[0], lengths[0]);
	if (count > 2 || (count > 1 && !is_close && !is_one_of(line->unit, PERF_COUNT_UNITS)))
		return perf_refuse_split(input);
	perf_set_event(line, words[count - 1], lengths[count - 1]);
	line->kind = PERF_COUNT;
	return 0;
}

/* Whether a line's first word is followed by a metric, as in "TopdownL1 (cpu_core) # 23.4 %". */
static bool is_metric_group(const char *rest)
{
	if (*rest == '(' && strchr(rest, ')'))
		rest = skip_blanks(strchr(rest, ')') + 1);
	return *rest == '#';
}

static int parse_text(struct perf_parser *parser, const struct input *input, const char *text,
		      struct perf_line *line)
{
	bool is_elapsed = isnan(line->end) && strcasestr(text, "seconds time elapsed");
	const char *rest = perf_absence_length(text) ? text + perf_absence_length(text) :
						       parse_local(text, is_elapsed, &line->value);

	line->percent = find_share(text);
	if (!*text || starts_remark(*text)) {
		line->kind = isnan(line->percent) ? PERF_OTHER : PERF_SHARE;
		return 0;
	}
	if (!rest) {
		rest = text + strcspn(text, BLANKS);
		rest += strspn(rest, BLANKS);
		if (is_digit(*rest) || *rest == '<')
			return perf_refuse_split(input);
		line->kind = PERF_METRICS;
		return is_metric_group(rest) ? 0 : refuse_line(input);
	}
	/* The --table of -r has each run's seconds, as in "5.189 (-0.293) #". */
	if (isnan(line->end) && (starts_with(rest, " (-") || starts_with(rest, " (+")))
		return 0;
	if (!is_elapsed)
		return parse_words(input, rest, line);
	line->kind = PERF_ELAPSED;
	parser->in_block = false;
	return 0;
}

static enum cell_kind parse_cell(struct perf_parser *parser, size_t i, double *value)
{
	const struct cell *cell = &parser->cells.at[min(i, parser->cells.count - 1)];

	if (i >= parser->cells.count || !cell->length)
		return CELL_ABSENT;
	if (!perf_absence_length(cell->text))
		return cell_parse(cell, &parser->decimal, value);
	*value = NAN;
	return CELL_NUMBER;
}

static bool is_number(struct perf_parser *parser, size_t i)
{
	double value;

	return parse_cell(parser, i, &value) >= CELL_NUMBER;
}

/* An event such as cpu/event=1,umask=2/ may hold the delimiter. Returns the cell after it. */
static size_t join_event(const struct perf_parser *parser, size_t i, struct perf_line *line)
{
	size_t slashes = 0, used = 0;

	do {
		const struct cell *cell = &parser->cells.at[i];

		if (used)
			used += copy(line->event + used, sizeof(line->event) - used, ",", 1);
		used += copy(line->event + used, sizeof(line->event) - used, cell->text,
			     cell->length);
		for (const char *slash = cell->text; (slash = strchr(slash, '/')); slash++)
			slashes++;
	} while (++i < parser->cells.count && slashes % 2);
	line->event_length = used;
	return i;
}

/*
 * Whether the cells from @i are a count, its unit, its event, the deviation of -r, the time
 * running and its share. @split is set by a cgroup after the event.
 */
static bool has_count_at(struct perf_parser *parser, size_t i, struct perf_line *line, bool *split)
{
	const struct cells *cells = &parser->cells;
	double unused;

	if (i + 4 >= cells->count || is_number(parser, i + 1) || !is_number(parser, i) ||
	    parse_cell(parser, i + 2, &unused) != CELL_TEXT)
		return false;
	perf_set_unit(line, cells->at[i + 1].text, cells->at[i + 1].length);
	for (i = join_event(parser, i + 2, line); i < cells->count && !is_number(parser, i); i++)
		*split |= !strchr(cells->at[i].text, '%');
	return parse_cell(parser, i, &line->running_ns) >= CELL_NUMBER &&
	       parse_cell(parser, i + 1, &line->percent) == CELL_NUMBER && line->percent <= 100;
}

/* Returns the cell of the count, or -1. */
static int find_count(struct perf_parser *parser, struct perf_line *line, bool *split)
{
	const char *first = parser->cells.count ? parser->cells.at[0].text : "";
	bool is_summary = !strcmp(first, "summary");
	size_t start = is_summary || (is_digit(*first) && strpbrk(first, ".,") &&
				      !has_count_at(parser, 0, line, split));

	for (size_t i = start; i <= start + MAX_PLACE_CELLS; i++) {
		*split = i > start;
		if (*split && is_number(parser, start))
			break;
		if (!has_count_at(parser, i, line, split))
			continue;
		if (start && !is_summary &&
		    !parse_timestamp(parser, first, parser->cells.at[0].length, &line->end))
			break;
		return (int)i;
	}
	return -1;
}

/* Unlike the program's own output, and a further metric of the event above, which has no event. */
static bool is_broken_count(struct perf_parser *parser, const struct input *input)
{
	const struct cells *cells = &parser->cells;

	if (cells->count < 5)
		return is_number(parser, 0) && (cells->count > 2 || !input->ended);
	if (is_number(parser, 0))
		return *cells->at[2].text || *cells->at[3].text;
	return *cells->at[2].text && is_number(parser, 3) && is_number(parser, 4);
}

static int parse_cells(struct perf_parser *parser, const struct input *input,
		       struct perf_line *line)
{
	bool split = false;
	int cell = -1;

	for (const char *delimiter = DELIMITERS; cell < 0 && *delimiter; delimiter++) {
		if ((parser->delimiter && parser->delimiter != *delimiter) ||
		    !strchr(input->line, *delimiter))
			continue;
		if (cells_split(&parser->cells, input, *delimiter))
			return -1;
		cell = find_count(parser, line, &split);
		if (cell >= 0)
			parser->delimiter = *delimiter;
		else if (parser->delimiter && is_broken_count(parser, input))
			return input_fail(input,
					  "expected a count, a unit, an event and its time, as "
					  "perf stat -x writes them with LC_ALL=C; is the "
					  "file cut short?");
	}
	if (cell < 0)
		return 0;
	if (split)
		return perf_refuse_split(input);
	if (parse_cell(parser, cell, &line->value) == CELL_AMBIGUOUS)
		return input_fail_hint(input, PERFCNTR_HINT_DECIMAL,
				       "'%s' is not clear without knowing the decimal mark",
				       parser->cells.at[cell].text);
	line->kind = PERF_COUNT;
	return 0;
}

int perf_parse_line(struct perf_parser *parser, const struct input *input, struct perf_line *line)
{
	const char *text = skip_blanks(input->line), *rest;

	line->kind = PERF_OTHER;
	line->end = line->value = line->running_ns = line->percent = NAN;
	*line->unit = '\0';
	if (*text == '{')
		return perf_parse_json(parser, input, text, line);
	if (!is_digit(*text) &&
	    (starts_with(text, PERF_STARTED) || starts_with(text, BLOCK_TITLE))) {
		parser->in_block = *text != '#';
		line->kind = PERF_RUN;
		return 0;
	}
	parser->has_heading |= is_heading(text);
	rest = parser->delimiter ? NULL : find_timestamp(parser, text, &line->end);
	if (rest || parser->in_block)
		return parse_text(parser, input, rest ? rest : text, line);
	return *text == '#' ? 0 : parse_cells(parser, input, line);
}

void perf_parser_free(struct perf_parser *parser)
{
	cells_free(&parser->cells);
	object_free(&parser->object);
}

static bool has_delimited_count(const struct input *input)
{
	struct perf_parser parser = { 0 };
	struct perf_line line;
	bool found = false, split = false;

	for (const char *delimiter = DELIMITERS; !found && *delimiter; delimiter++)
		found = strchr(input->line, *delimiter) &&
			!cells_split(&parser.cells, input, *delimiter) &&
			find_count(&parser, &line, &split) >= 0;
	perf_parser_free(&parser);
	return found;
}

bool perf_recognises(const struct input *input, bool after_table)
{
	const char *text = skip_blanks(input->line);

	if (*text == '#')
		return is_heading(text);
	return starts_with(text, BLOCK_TITLE) || (*text == '{' && strstr(text, PERF_JSON_VALUE)) ||
	       (!after_table && has_delimited_count(input));
}
