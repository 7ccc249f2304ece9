// SPDX-License-Identifier: MIT
#include <string.h>

#include "likwid.h"
#include "reader.h"
#include "table.h"

static bool begins_with(const char *text, const char *start)
{
	return !strncasecmp(text, start, strlen(start));
}

/* Returns what follows @word and the delimiter after it, which is stored; or NULL. */
static const char *after_cell(const char *line, const char *word, char *delimiter)
{
	line += strspn(line, "| \"");
	if (!begins_with(line, word))
		return NULL;
	line += strlen(word);
	line += strspn(line, " \"");
	*delimiter = *line;
	return *line && strchr(LIKWID_DELIMITERS, *line) ? line + 1 : NULL;
}

static bool is_events_heading(const char *line, char *delimiter)
{
	line = after_cell(line, "Event", delimiter);
	return line && after_cell(line, "Counter", delimiter);
}

bool likwid_recognises(const char *line)
{
	char delimiter;

	return begins_with(line, "CPU type:\t") || begins_with(line, "STRUCT,Info,") ||
	       is_events_heading(line, &delimiter);
}

int likwid_parse_number(const struct input *input, const struct cell *cell, struct decimal *decimal,
			double *value)
{
	const char *text = cell->text;
	enum cell_kind kind = cell_parse(cell, decimal, value);

	if (kind == CELL_ABSENT)
		*value = NAN;
	else if (kind != CELL_NUMBER)
		return input_fail_hint(
			input, kind == CELL_TEXT ? PERFCNTR_HINT_NONE : PERFCNTR_HINT_DECIMAL,
			"'%.200s' is not %s", text,
			kind == CELL_TEXT ? "a number" : "clear without knowing the decimal mark");
	return 0;
}

enum part likwid_heading(const char *line, char *delimiter)
{
	while (*line == '|' || *line == ' ' || *line == '"')
		line++;
	/* Most lines are rows, and this passes over them quickly. */
	if (!strchr("ERM", to_upper(*line)))
		return PART_NONE;
	if (is_events_heading(line, delimiter))
		return PART_EVENTS;
	if (after_cell(line, "Region Info", delimiter))
		return PART_REGION;
	return after_cell(line, "Metric", delimiter) ? PART_METRICS : PART_NONE;
}

bool likwid_is_row(const char *line, char delimiter)
{
	char after;

	if (delimiter == '|')
		return *line == '|';
	return strchr(line, delimiter) && !after_cell(line, "TABLE", &after) &&
	       !after_cell(line, "STRUCT", &after);
}

static void note_clock(struct likwid_notes *notes, char *text)
{
	char *unit = strstr(text, " GHz"), *comma;

	if (!unit)
		return;
	*unit = '\0';
	text += strspn(text, LIKWID_PADDING);
	comma = strchr(text, ',');
	if (comma)
		*comma = '.';
	notes->hertz = float_parse(text, strlen(text), &notes->hertz) ? notes->hertz * 1e9 : 0;
}

static void note_region(struct likwid_notes *notes, const char *name, const char *end)
{
	while (end > name && strchr(LIKWID_PADDING, end[-1]))
		end--;
	snprintf(notes->region, sizeof(notes->region), "%.*s", (int)(end - name), name);
}

/* "Region NAME, Group 1: L3", or "TABLE,Region NAME,Group 1 Raw,L3,5" with the number of events. */
static void note_title(struct likwid_notes *notes, const char *line)
{
	const char *region = strstr(line, "Region "), *group = strstr(line, "Group ");
	const char *end = line + strlen(line), *digits;

	if (!group || strstr(group, " Metric") || strstr(group, " STAT"))
		return;
	if (region && region + strlen("Region ") < group)
		note_region(notes, region + strlen("Region "), group);
	while (strchr(LIKWID_PADDING, end[-1]))
		end--;
	for (digits = end; digits[-1] >= '0' && digits[-1] <= '9';)
		digits--;
	if (!digits_parse(digits, end - digits, &notes->promised_events))
		notes->promised_events = 0;
}

void likwid_take_note(struct likwid_notes *notes, char *line)
{
	line += *line == '"';
	if (begins_with(line, "Region: ")) /* likwid-mpirun */
		note_region(notes, line + strlen("Region: "), line + strlen(line));
	else if (begins_with(line, "CPU clock:"))
		note_clock(notes, line + strlen("CPU clock:"));
	else if (begins_with(line, "Region ") || begins_with(line, "TABLE"))
		note_title(notes, line);
}
