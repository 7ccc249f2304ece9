// SPDX-License-Identifier: MIT
/* The output of Meta's "ovrgpuprofiler -r": each second, a line "name : value" for each metric. */
#include <string.h>

#include "number.h"
#include "qualcomm.h"

#define BLANKS " \t"
#define MAX_NAME_BYTES 128

struct ovr {
	struct reader reader;
	struct spellings spellings;
	int time;
	bool has_blocks; /* some metrics have no blank line between them, so one ends a sample */
	uint64_t *last_row; /* for each column, from 1; a repeat ends a sample too */
	struct spooled_value next; /* its tag says that a blank line was above it */
};

/* Gives the name, and returns the text of the value; or NULL for another kind of line. */
static const char *split(const char *line, char name[MAX_NAME_BYTES], size_t *value_length)
{
	const char *colon = strchr(line, ':'), *end = colon, *value;

	/* The names are padded, unlike the first word of a message. */
	if (!colon || colon == line || !is_space(colon[-1]))
		return NULL;
	while (line < end && is_space(*line))
		line++;
	while (end > line && is_space(end[-1]))
		end--;
	value = colon + 1 + strspn(colon + 1, BLANKS);
	for (*value_length = strlen(value); *value_length && is_space(value[*value_length - 1]);)
		--*value_length;
	if (end == line || end - line >= MAX_NAME_BYTES)
		return NULL;
	memmove(name, line, end - line);
	name[end - line] = '\0';
	return value;
}

bool ovr_recognises(const char *line)
{
	char name[MAX_NAME_BYTES];
	size_t length;

	return split(line, name, &length) && qualcomm_knows(name);
}

/* Finds the next line that has a metric. Returns 1, or 0 at the end. */
static int next_value(struct ovr *ovr, struct spooled_value *metric)
{
	struct input *input = ovr->reader.input;
	char name[MAX_NAME_BYTES];
	int more;

	metric->tag = false;
	while ((more = input_next(input)) > 0) {
		struct decimal decimal = { .stated = DECIMAL_POINT };
		size_t length;
		char *text = (char *)split(input->line, name, &length);
		enum cell_kind kind;

		if (!text) {
			metric->tag |= !input->line[strspn(input->line, BLANKS)];
			continue;
		}
		text[length] = '\0';
		kind = number_parse(text, length, &decimal, &metric->value);
		if (kind == CELL_TEXT && !qualcomm_knows(name))
			continue;
		/* The tool groups no digits, so with a comma the mark is in doubt. */
		if (kind == CELL_TEXT || strchr(text, ','))
			return input_fail(input,
					  "'%.200s' is not a number as ovrgpuprofiler writes them",
					  text);
		if (kind == CELL_ABSENT)
			metric->value = NAN;
		input_note_if_cut(input);
		metric->column = qualcomm_column(&ovr->reader, &ovr->spellings, name);
		return metric->column < 0 ? -1 : 1;
	}
	return more;
}

static int ovr_open(struct reader *reader)
{
	struct ovr *ovr = (struct ovr *)reader;
	struct spooled_value metric;
	int more;

	reader->source.shape = (struct run_shape){ .kind = PERFCNTR_SCOPE_INTERVAL, .timed = true };
	ovr->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	if (ovr->time < 0)
		return -1;
	input_rewind(reader->input, true);
	for (bool first = true; (more = next_value(ovr, &metric)) > 0; first = false) {
		ovr->has_blocks |= !first && !metric.tag;
		if (spool_write(&reader->spool, &metric, sizeof(metric)))
			return -1;
	}
	return more ? -1 : spool_write_value(&reader->spool, SPOOL_END, 0, 0);
}

static int ovr_define(struct reader *reader, struct perfcntr_catalog *catalog)
{
	return qualcomm_define(reader, &((struct ovr *)reader)->spellings, catalog);
}

static int ovr_start(struct reader *reader)
{
	struct ovr *ovr = (struct ovr *)reader;
	size_t count = reader->source.columns.list.count;

	if (!arena_array(&reader->source.arena, ovr->last_row, count))
		return -1;
	return spool_read(&reader->spool, &ovr->next, sizeof(ovr->next));
}

static int ovr_next(struct reader *reader)
{
	struct ovr *ovr = (struct ovr *)reader;
	struct spooled_value *next = &ovr->next;
	int more;

	if (next->column == SPOOL_END)
		return 0;
	do {
		ovr->last_row[next->column] = reader->next_row;
		reader_set(reader, next->column, next->value);
		more = spool_read_value(&reader->spool, next);
	} while (more > 0 && !(next->tag && ovr->has_blocks) &&
		 ovr->last_row[next->column] != reader->next_row);
	reader_set_seconds(reader, ovr->time, 1);
	reader->block->time_ns[reader->sample] = reader->next_row * NSEC_PER_SEC;
	return more < 0 ? -1 : 1;
}

static void ovr_free(struct reader *reader)
{
	spellings_free(&((struct ovr *)reader)->spellings);
}

const struct reader_format ovr_format = {
	.size = sizeof(struct ovr),
	.open = ovr_open,
	.define = ovr_define,
	.start = ovr_start,
	.next = ovr_next,
	.free = ovr_free,
};
