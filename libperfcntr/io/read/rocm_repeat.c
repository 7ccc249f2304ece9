// SPDX-License-Identifier: MIT
#include "base/text.h"
#include "rocm_repeat.h"

#define MAX_VALUE_BYTES 64

/* Returns where the last cell of @text starts, or NULL if that is the only one or has quotes. */
static const char *last_cell(const char *text, const char *end, char delimiter)
{
	while (end > text && end[-1] != delimiter && end[-1] != '"')
		end--;
	return end > text && end[-1] == delimiter ? end : NULL;
}

/* Whether the text is a name that splitting would leave as it is, but for its quotes. */
static bool take_name(const char *text, const char *end, char delimiter, struct repeat *repeat)
{
	bool quoted = end - text >= 2 && *text == '"' && end[-1] == '"';

	repeat->name = text + quoted;
	repeat->length = end - quoted - repeat->name;
	return repeat->length && !is_space(*repeat->name) && !is_space(end[-1 - quoted]) &&
	       !memchr(repeat->name, '"', repeat->length) &&
	       !memchr(repeat->name, delimiter, repeat->length);
}

/* Works back from the line's end, since only the cells before the name have delimiters in them. */
static void find_counter(struct model_row *model, const struct table *table, int name)
{
	const char *line = model->line.at, *end = line + model->line.count, *start = end + 1;
	const char *value_end = end, *before;
	char delimiter = table->layout.delimiter;
	struct repeat counter;

	for (size_t cell = table->row.count; start && cell > (size_t)name + 1; cell--) {
		value_end = start - 1;
		start = last_cell(line, value_end, delimiter);
	}
	before = start ? memrchr(line, delimiter, start - 1 - line) : NULL;
	if (!before || !take_name(before + 1, start - 1, delimiter, &counter) ||
	    counter.length != table->row.at[name].length ||
	    memcmp(counter.name, table->row.at[name].text, counter.length) != 0)
		return;
	model->head = before + 1 - line;
	model->tail = end - value_end;
}

int model_read(struct model_row *model, struct table *table, int name, int value)
{
	struct input *input = table->input;
	unsigned long number;
	int more;

	model->head = model->tail = 0;
	if (name < 0 || value != name + 1)
		return table_next(table);
	more = input_next(input);
	if (more < 0 || vector_reserve(&model->line, input->length + 1))
		return -1;
	if (!more)
		return table_next(table);
	number = input->number;
	model->line.count = input->length;
	memcpy(model->line.at, input->line, input->length);
	input_unread(input);
	more = table_next(table);
	/* Otherwise the line was no row, or not all of one. */
	if (more > 0 && input->number == number)
		find_counter(model, table, name);
	return more;
}

/* A number that says anything new about the decimal mark is left to table_number(). */
static bool take_value(const char *text, size_t length, const struct table *table, double *value)
{
	struct decimal decimal = table->decimal;
	char copy[MAX_VALUE_BYTES];

	if (!length || length >= sizeof(copy) || !is_digit(*text) || !is_digit(text[length - 1]))
		return false;
	memmove(copy, text, length);
	copy[length] = '\0';
	return number_parse(copy, length, &decimal, value) == CELL_NUMBER &&
	       decimal.seen == table->decimal.seen;
}

static bool repeats(const struct model_row *model, const struct table *table, struct repeat *repeat)
{
	const struct input *input = table->input;
	char delimiter = table->layout.delimiter;
	const char *name, *value, *end;

	if (input->length <= model->head + model->tail)
		return false;
	name = input->line + model->head;
	end = input->line + input->length - model->tail;
	if (memcmp(input->line, model->line.at, model->head) != 0 ||
	    memcmp(end, model->line.at + model->line.count - model->tail, model->tail) != 0)
		return false;
	value = memrchr(name, delimiter, end - name);
	return value && take_name(name, value, delimiter, repeat) &&
	       take_value(value + 1, end - value - 1, table, &repeat->value);
}

int model_read_repeat(const struct model_row *model, struct table *table, struct repeat *repeat)
{
	int more = model->head ? input_next(table->input) : 0;

	if (more <= 0 || repeats(model, table, repeat))
		return more;
	input_unread(table->input);
	return 0;
}
