// SPDX-License-Identifier: MIT
/*
 * The output of Meta's "ovrgpuprofiler -r": each second, a line "name : value" for each metric.
 * The file is read once for the names and again for the values.
 */
#include <string.h>

#include "number.h"
#include "qualcomm.h"

#define BLANKS " \t"
#define MAX_NAME_BYTES 128

struct ovr {
	struct reader reader;
	struct names spellings;
	int time;
	bool after_blank; /* the current line is */
	bool has_blocks; /* some lines have no blank between them, so blanks end samples */
	uint64_t *
		last_row; /* for each column, from 1: where there are no blocks, a repeat ends one */
};

/* Gives the name, and returns the text of the value; or NULL for another kind of line. */
static const char *split(const char *line, char name[MAX_NAME_BYTES], size_t *value_length)
{
	const char *colon = strchr(line, ':'), *end = colon, *value;

	/* The names are padded, unlike the first word of a message. */
	if (!colon || colon == line || !is_space(colon[-1]))
		return NULL;
	line += strspn(line, BLANKS);
	while (end > line && is_space(end[-1]))
		end--;
	value = colon + 1 + strspn(colon + 1, BLANKS);
	for (*value_length = strlen(value); *value_length && is_space(value[*value_length - 1]);)
		--*value_length;
	if (end == line || end - line >= MAX_NAME_BYTES)
		return NULL;
	snprintf(name, MAX_NAME_BYTES, "%.*s", (int)(end - line), line);
	return value;
}

bool ovr_recognises(const char *line)
{
	char name[MAX_NAME_BYTES];
	size_t length;

	return split(line, name, &length) && qualcomm_knows(name);
}

/* Finds the next line that has a metric. Returns 1, or 0 at the end. */
static int next_value(struct ovr *ovr, int *column, double *value)
{
	struct input *input = ovr->reader.input;
	char name[MAX_NAME_BYTES];
	int more;

	ovr->after_blank = false;
	while ((more = input_next(input)) > 0) {
		struct decimal decimal = { .stated = DECIMAL_POINT };
		size_t length;
		char *text = (char *)split(input->line, name, &length);
		enum cell_kind kind;

		ovr->after_blank |= !input->line[strspn(input->line, BLANKS)];
		if (!text)
			continue;
		text[length] = '\0';
		kind = number_parse(text, length, &decimal, value);
		if (kind == CELL_TEXT && !qualcomm_knows(name))
			continue;
		/* The tool groups no digits, so with a comma the mark is in doubt. */
		if (kind == CELL_TEXT || strchr(text, ','))
			return input_fail(input,
					  "'%.200s' is not a number as ovrgpuprofiler writes them",
					  text);
		if (kind == CELL_ABSENT)
			*value = NAN;
		input_note_if_cut(input);
		*column = qualcomm_column(&ovr->reader, &ovr->spellings, name);
		return *column < 0 ? -1 : 1;
	}
	return more;
}

static int ovr_open(struct reader *reader)
{
	struct ovr *ovr = (struct ovr *)reader;
	int more, column;
	double value;

	reader->source.shape = (struct run_shape){ .kind = PERFCNTR_SCOPE_INTERVAL, .timed = true };
	ovr->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	if (ovr->time < 0)
		return -1;
	more = next_value(ovr, &column, &value);
	while (more > 0 && (more = next_value(ovr, &column, &value)) > 0)
		ovr->has_blocks |= !ovr->after_blank;
	return more;
}

static int ovr_define(struct reader *reader, struct perfcntr_catalog *catalog)
{
	return qualcomm_define(reader, &((struct ovr *)reader)->spellings, catalog);
}

static int ovr_start(struct reader *reader)
{
	struct ovr *ovr = (struct ovr *)reader;
	size_t count = reader->source.columns.list.count;

	input_rewind(reader->input, true);
	return arena_array(&reader->source.arena, ovr->last_row, count) ? 0 : -1;
}

static int ovr_next(struct reader *reader)
{
	struct ovr *ovr = (struct ovr *)reader;
	bool has_values = false;
	int more, column;
	double value;

	while ((more = next_value(ovr, &column, &value)) > 0) {
		if (has_values && ((ovr->after_blank && ovr->has_blocks) ||
				   ovr->last_row[column] == reader->next_row)) {
			input_unread(reader->input);
			break;
		}
		ovr->last_row[column] = reader->next_row;
		has_values = true;
		reader_set(reader, column, value);
	}
	reader_set_seconds(reader, ovr->time, 1);
	reader->block->time_ns[reader->sample] = reader->next_row * NSEC_PER_SEC;
	return more < 0 ? -1 : has_values;
}

static void ovr_free(struct reader *reader)
{
	perfcntr_names_free(&((struct ovr *)reader)->spellings);
}

const struct reader_format ovr_format = {
	.size = sizeof(struct ovr),
	.open = ovr_open,
	.define = ovr_define,
	.start = ovr_start,
	.next = ovr_next,
	.free = ovr_free,
};
