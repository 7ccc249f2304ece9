// SPDX-License-Identifier: MIT
/* perfcntr's own JSON: an object a line, or each spread over lines as jq leaves them. */
#include <string.h>

#include "own.h"
#include "table.h"

#define INDENT " \t"

struct json {
	struct reader reader;
	json_t *row;
	VECTOR(char) text;
	struct own own;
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
	json_error_t error;
	ssize_t length;
	size_t flags = 0;

	do {
		int more = input_next(input);

		if (more <= 0)
			return more;
		text = input->line + strspn(input->line, INDENT);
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
	json_decref(json->row);
	json->row = json_loadb(text, length, flags, &error);
	if (!json->row && json_error_code(&error) == json_error_numeric_overflow)
		json->row = json_loadb(text, length, flags | JSON_DECODE_INT_AS_REAL, &error);
	if (!json->row)
		return input_fail(input,
				  "this is not a whole JSON object (%s); expected one a line",
				  error.text);
	if (!json_is_object(json_object_get(json->row, "values")))
		return input_fail(input, "the object has no \"values\", as perfcntr's rows do");
	return 1;
}

static const char *text_of(const struct json *json, const char *key)
{
	const char *text = json_string_value(json_object_get(json->row, key));

	return text ? text : "";
}

static bool is_set(const struct json *json, const char *key)
{
	return json_is_true(json_object_get(json->row, key));
}

static bool has_scaled_value(const json_t *row)
{
	const char *name;
	json_t *reason;

	json_object_foreach(json_object_get(row, "status"), name, reason)
		if (json_is_string(reason) && !strcmp(json_string_value(reason), "scaled"))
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
		const char *name;
		json_t *value;

		json_object_foreach(json_object_get(json->row, "values"), name, value)
			if (perfcntr_names_find(&reader->source.columns, name) < 0 &&
			    reader_list_column(
				    reader, &reader->source.outputs,
				    reader_add_column(reader, name, QUANTITY_UNDECLARED)))
				return -1;
		own_survey(&json->own, json->row);
		json->own.has_scaled |= has_scaled_value(json->row);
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
	reader->source.shape.timed = json_object_get(json->row, "duration_ns");
	has_frames = json_object_get(json->row, "drained");
	if (json_object_get(json->row, "simulated") &&
	    own_set_device(reader, &json->own, text_of(json, "chip"), is_set(json, "simulated")))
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

static int read_values(struct reader *reader, json_t *values)
{
	const char *name;
	json_t *value;

	json_object_foreach(values, name, value) {
		int column = perfcntr_names_find(&reader->source.columns, name);

		if (column < 0)
			return input_fail(reader->input,
					  "%s is not in the first rows; were two runs joined?",
					  name);
		if (json_is_number(value))
			reader_set(reader, column, json_number_value(value));
		else if (!json_is_null(value))
			return input_fail(reader->input, "%s is neither a number nor null", name);
	}
	return 0;
}

static int read_reasons(struct reader *reader, json_t *reasons)
{
	const char *name;
	json_t *reason;

	json_object_foreach(reasons, name, reason) {
		int status =
			own_status(reader, json_is_string(reason) ? json_string_value(reason) : "",
				   json_string_length(reason));

		if (status < 0)
			return -1;
		reader_mark(reader, perfcntr_names_find(&reader->source.columns, name), status);
	}
	return 0;
}

/* Leaves @number alone if the key is absent. */
static int read_integer(const struct json *json, const char *key, uint64_t *number)
{
	const json_t *value = json_object_get(json->row, key);
	double real = json_number_value(value);

	if (!value)
		return 0;
	if (!json_is_number(value) || real < 0 || real >= 0x1p64 || real != floor(real))
		return input_fail(json->reader.input, "\"%s\" is not a whole number from 0", key);
	*number = json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)real;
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
	if (own_check_device(reader, &json->own, text_of(json, "chip"),
			     is_set(json, "simulated")) ||
	    read_integer(json, "row", &block->row[i]) ||
	    read_integer(json, "time_ns", &block->time_ns[i]) ||
	    read_integer(json, "duration_ns", &block->duration_ns[i]) ||
	    read_integer(json, "lost", &block->lost[i]) ||
	    read_values(reader, json_object_get(json->row, "values")) ||
	    read_reasons(reader, json_object_get(json->row, "status")))
		return -1;
	if (json_object_get(json->row, "duration_ns"))
		reader_set(reader, json->own.time, (double)block->duration_ns[i] / 1e9);
	return own_describe_sample(reader, &json->own, text_of(json, "scope"),
				   is_set(json, "drained"), json->row) ?
		       -1 :
		       1;
}

static void json_free(struct reader *reader)
{
	struct json *json = (struct json *)reader;

	json_decref(json->row);
	json_decref(json->own.run);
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
