// SPDX-License-Identifier: MIT
/* perfcntr's own JSON: an object a line, or each spread over lines as jq leaves them. */
#include <string.h>

#include "name_cache.h"
#include "own.h"
#include "table.h"

#define INDENT " \t"

enum {
	ROW,
	SCOPE,
	END,
	DURATION,
	CHIP,
	SIMULATED,
	LOST,
	DRAINED,
	VALUES,
	STATUS,
	NUM_KEYS
};

static const struct key keys[NUM_KEYS] = {
	[ROW] = KEY("row"),	  [SCOPE] = KEY("scope"),
	[END] = KEY("time_ns"),	  [DURATION] = KEY("duration_ns"),
	[CHIP] = KEY("chip"),	  [SIMULATED] = KEY("simulated"),
	[LOST] = KEY("lost"),	  [DRAINED] = KEY("drained"),
	[VALUES] = KEY("values"), [STATUS] = KEY("status"),
};

struct json {
	struct reader reader;
	struct own own;
	const struct member *row[NUM_KEYS]; /* NULL for what it lacks */
	VECTOR(char) text; /* of an object that is spread over lines */
	struct name_cache columns;
};

bool json_recognises(const char *line)
{
	return (*line == '{' && strstr(line, "\"values\"")) || !strcmp(line, "\"values\": {");
}

/* Joins the lines from a lone '{' to the '}' that is indented alike. Returns their length. */
static ssize_t join_lines(struct json *json)
{
	struct input *input = json->reader.input;
	size_t indent = strspn(input->line, INDENT), length = 0;
	int more = 1;

	for (; more > 0; more = input_next(input)) {
		if (length + input->length > MAX_LINE_BYTES)
			return input_fail(input, "the object is longer than the limit of %d MiB",
					  MAX_LINE_BYTES >> 20);
		if (vector_reserve(&json->text, length + input->length + 1))
			return -1;
		memcpy(json->text.at + length, input->line, input->length);
		length += input->length;
		if (strspn(input->line, INDENT) == indent && input->line[indent] == '}')
			break;
	}
	return more < 0 ? -1 : (ssize_t)length;
}

/* Lines that start no object are what the measured command printed. */
static int next_object(struct json *json)
{
	struct input *input = json->reader.input;
	const char *text;
	ssize_t length;
	size_t flags = 0;
	int err;

	do {
		int more = input_next(input);

		if (more <= 0)
			return more;
		text = input->line + strspn(input->line, INDENT);
		/* Skipping it would leave a row out of the totals. */
		if (*text != '{' && strstr(text, "\"values\":"))
			return input_fail(input, "the row does not start its line; if other output "
						 "got in, remove it");
	} while (*text != '{');
	length = (ssize_t)strlen(text);
	if (length == 1) {
		/* In an array, a comma follows. */
		flags = JSON_DISABLE_EOF_CHECK;
		length = join_lines(json);
		text = json->text.at;
	}
	if (length < 0)
		return -1;
	err = object_parse(&json->own.details, text, length, flags);
	if (err == -EINVAL)
		return input_fail(input,
				  "this is not a whole JSON object (%s); expected one a line",
				  json->own.details.error.text);
	if (err)
		return -1;
	object_pick(&json->own.details, keys, NUM_KEYS, json->row);
	if (!member_is(json->row[VALUES], JSON_OBJECT))
		return input_fail(input, "the object has no \"values\", as perfcntr's rows do");
	return 1;
}

static bool has_scaled_value(const struct json *json)
{
	for_each_inner(reason, json->row[STATUS])
		if (!strcmp(member_text(reason), "scaled"))
			return true;
	return false;
}

/* The first rows show which columns there are, and describe the run. */
static int survey(struct json *json)
{
	struct reader *reader = &json->reader;
	struct lookahead seen = { 0 };
	int more;

	do {
		for_each_inner(value, json->row[VALUES])
			if (perfcntr_names_find(&reader->source.columns, value->key) < 0 &&
			    reader_list_column(
				    reader, &reader->source.outputs,
				    reader_add_column(reader, value->key, QUANTITY_UNDECLARED)))
				return -1;
		own_survey(&json->own);
		json->own.has_scaled |= has_scaled_value(json);
		more = look_further(&seen, reader->input, SURVEY_BYTES) ? next_object(json) : 0;
	} while (more > 0);
	return more;
}

static int json_open(struct reader *reader)
{
	struct json *json = (struct json *)reader;
	int more = next_object(json);
	bool has_frames;

	if (more <= 0)
		return more;
	reader->source.shape.timed = json->row[DURATION];
	has_frames = json->row[DRAINED];
	if (json->row[SIMULATED] && own_set_device(reader, &json->own, member_text(json->row[CHIP]),
						   member_is(json->row[SIMULATED], JSON_TRUE)))
		return -1;
	return survey(json) ?
		       -1 :
		       own_declare(reader, &json->own, reader->source.shape.timed, has_frames);
}

static int json_define(struct reader *reader, struct perfcntr_catalog *catalog)
{
	return own_define(reader, &((struct json *)reader)->own, catalog);
}

static int json_start(struct reader *reader)
{
	input_rewind(reader->input, true);
	return 0;
}

static int column_of(struct json *json, const struct member *value)
{
	const int *known = name_cache_find(&json->columns, value->key, value->key_length);
	int column;

	if (known)
		return *known;
	column = perfcntr_names_find(&json->reader.source.columns, value->key);
	if (column < 0)
		return input_fail(json->reader.input,
				  "%s is not in the first rows; were two runs joined?", value->key);
	if (name_cache_add(&json->columns, value->key, value->key_length, &column, sizeof(column)))
		return -1;
	return column;
}

static int read_values(struct json *json)
{
	struct reader *reader = &json->reader;

	for_each_inner(value, json->row[VALUES]) {
		int column = column_of(json, value);

		if (column < 0)
			return -1;
		if (value->type != JSON_INTEGER && value->type != JSON_REAL &&
		    value->type != JSON_NULL)
			return input_fail(reader->input, "%s is neither a number nor null",
					  value->key);
		if (reader_wants(reader, column))
			reader_put(reader, reader->slots[column], member_number(value),
				   value->type == JSON_NULL ? PERFCNTR_MISSING_INPUT : PERFCNTR_OK);
	}
	return 0;
}

static int read_reasons(struct json *json)
{
	struct reader *reader = &json->reader;

	for_each_inner(reason, json->row[STATUS]) {
		int status = own_status(reader, member_text(reason), strlen(member_text(reason)));

		if (status < 0)
			return -1;
		reader_mark(reader, perfcntr_names_find(&reader->source.columns, reason->key),
			    status);
	}
	return 0;
}

/* Leaves @number alone if the key is absent. */
static int read_integer(const struct json *json, int key, uint64_t *number)
{
	const struct member *value = json->row[key];
	double real = member_number(value);

	if (!value)
		return 0;
	if (!(real >= 0 && real < 0x1p64) || (value->type == JSON_REAL && real != floor(real)))
		return input_fail(json->reader.input, "\"%s\" is not a whole number from 0",
				  keys[key].text);
	*number = value->type == JSON_INTEGER ? value->integer : (uint64_t)real;
	return 0;
}

static int json_next(struct reader *reader)
{
	struct json *json = (struct json *)reader;
	struct perfcntr_block *block = reader->block;
	size_t i = reader->sample;
	int more = next_object(json);

	if (more <= 0)
		return more;
	if (json->own.hides_times)
		json->row[END] = json->row[DURATION] = NULL;
	if (own_check_device(reader, &json->own, member_text(json->row[CHIP]),
			     member_is(json->row[SIMULATED], JSON_TRUE)) ||
	    read_integer(json, ROW, &block->row[i]) ||
	    read_integer(json, END, &block->time_ns[i]) ||
	    read_integer(json, DURATION, &block->duration_ns[i]) ||
	    read_integer(json, LOST, &block->lost[i]) || read_values(json) || read_reasons(json) ||
	    own_describe_sample(reader, &json->own, member_text(json->row[SCOPE]),
				member_is(json->row[DRAINED], JSON_TRUE)))
		return -1;
	if (json->row[DURATION])
		reader_set(reader, json->own.time, (double)block->duration_ns[i] / 1e9);
	return 1;
}

static void json_free(struct reader *reader)
{
	struct json *json = (struct json *)reader;

	own_release(&json->own);
	name_cache_free(&json->columns);
	free(json->text.at);
}

const struct reader_format json_format = {
	.size = sizeof(struct json),
	.open = json_open,
	.define = json_define,
	.start = json_start,
	.next = json_next,
	.free = json_free,
};
