// SPDX-License-Identifier: MIT
#include <string.h>

#include "reader.h"
#include "table.h"

/* 126 years: nanoseconds must fit in 64 bits. */
#define MAX_SECONDS 4e9

int reader_add_column(struct reader *reader, const char *name, enum column_kind kind)
{
	struct source *source = &reader->source;
	size_t count = reader->columns.list.count;
	bool is_time = !strcmp(name, PERFCNTR_TIME);
	int column = names_add(&reader->columns, name);

	if ((size_t)column < count)
		return column;
	if (count == MAX_COLUMNS)
		return input_fail(reader->input, "the file has more than the limit of %d names",
				  MAX_COLUMNS);
	if (!(count & (count - 1)))
		source->traits = xreallocarray(source->traits, 2 * count, sizeof(*source->traits));
	source->traits[column] = (struct column_traits){ is_time ? COLUMN_COUNT : kind, is_time };
	return column;
}

void reader_survey(struct reader *reader, int column, double value)
{
	enum column_kind *kind = &reader->source.traits[column].kind;

	if (*kind == COLUMN_WHOLE && value > floor(value))
		*kind = COLUMN_UNKNOWN;
}

void reader_list_column(struct reader *reader, struct strings *list, int column)
{
	strings_add(list, reader->columns.list.items[column]);
}

void reader_set_scope(struct reader *reader, const char *scope)
{
	char **kept = &reader->scopes[reader->sample];

	if (!*kept || strcmp(*kept, scope) != 0) {
		size_t size = strlen(scope) + 1;

		*kept = memcpy(xreallocarray(*kept, size, 1), scope, size);
	}
	reader->batch->scopes[reader->sample] = *kept;
}

void reader_set_device(struct reader *reader, const char *chip, bool simulated)
{
	struct source *source = &reader->source;

	reader->chip = xstrdup(chip);
	source->from_device = true;
	source->simulated = simulated;
	if (perfcntr_chip_find(chip, &source->chip))
		source->chip = NULL;
}

int reader_check_device(const struct reader *reader, const char *chip, bool simulated)
{
	if (simulated != reader->source.simulated)
		return input_fail(reader->input,
				  "simulated and measured rows are mixed; split the file");
	if (reader->chip && strcasecmp(chip, reader->chip) != 0)
		return input_fail(reader->input, "rows of two chips are mixed; split the file");
	return 0;
}

int reader_status(const struct reader *reader, const char *name, size_t length)
{
	const char *known;

	for (int status = 0; (known = perfcntr_status_name(status)); status++)
		if (strlen(known) == length && !strncasecmp(known, name, length))
			return status;
	return input_fail(reader->input, "'%.*s' is not a status that this release knows",
			  (int)(length < 40 ? length : 40), name);
}

unsigned int reader_decimal(const struct reader *reader)
{
	if (!reader->opts.decimal)
		return 0;
	return is_one_of(reader->opts.decimal, "comma") ? DECIMAL_COMMA : DECIMAL_POINT;
}

void reader_set_all(struct reader *reader, const double *values)
{
	for (size_t slot = 0; slot < reader->num_slots; slot++)
		if (!isnan(values[slot]))
			reader_put(reader, slot, values[slot], PERFCNTR_OK);
}

void reader_mark(struct reader *reader, int column, enum perfcntr_status status)
{
	const struct perfcntr_block *block = reader->batch->block;
	double value;

	if (!reader_wants(reader, column))
		return;
	value = block->values[reader->slots[column] * block->capacity + reader->sample];
	if (!isnan(value) || status > PERFCNTR_PARTIAL)
		reader_put(reader, reader->slots[column], value, status);
}

void reader_set_seconds(struct reader *reader, int column, double seconds)
{
	reader_set(reader, column, seconds);
	if (seconds >= 0 && seconds < MAX_SECONDS)
		reader->batch->block->duration_ns[reader->sample] = llround(seconds * 1e9);
}

static int reader_define(struct source *source, struct perfcntr_catalog *catalog)
{
	struct reader *reader = (struct reader *)source;

	return reader->format->define && reader->format->define(reader, catalog) ? EXIT_FAILURE : 0;
}

static int reader_start(struct source *source, const size_t *columns, size_t count)
{
	struct reader *reader = (struct reader *)source;

	reader->slots = xcalloc(source->num_columns, sizeof(*reader->slots));
	for (size_t i = 0; i < source->num_columns; i++)
		reader->slots[i] = -1;
	for (size_t i = 0; i < count; i++)
		reader->slots[columns[i]] = (int)i;
	reader->num_slots = count;
	return reader->format->start(reader) ? EXIT_FAILURE : 0;
}

static void clear_batch(struct reader *reader, struct batch *batch)
{
	struct perfcntr_block *block = batch->block;
	size_t num_cells = reader->num_slots * block->capacity;

	if (!reader->scopes) {
		reader->num_scopes = block->capacity;
		reader->scopes = xcalloc(block->capacity, sizeof(*reader->scopes));
	}
	for (size_t i = 0; i < num_cells; i++)
		block->values[i] = NAN;
	memset(block->status, PERFCNTR_MISSING_INPUT, num_cells);
	for (size_t i = 0; i < block->capacity; i++) {
		block->time_ns[i] = block->duration_ns[i] = block->lost[i] = 0;
		batch->scopes[i] = "";
	}
	reader->batch = batch;
	reader->sample = 0;
	reader->ends_batch = false;
}

static int reader_read(struct source *source, struct batch *batch)
{
	struct reader *reader = (struct reader *)source;
	struct perfcntr_block *block = batch->block;

	clear_batch(reader, batch);
	while (!reader->finished && !reader->ends_batch && reader->sample < block->capacity) {
		int more;

		block->row[reader->sample] = reader->next_row++;
		more = reader->format->next(reader);
		if (more < 0)
			return -1;
		reader->finished = !more;
		reader->sample += more;
	}
	block->num_samples = reader->sample;
	return (int)reader->sample;
}

static double reader_progress(const struct source *source)
{
	return input_progress(((const struct reader *)source)->input);
}

static int reader_close(struct source *source)
{
	struct reader *reader = (struct reader *)source;

	reader->format->free(reader);
	for (size_t i = 0; i < reader->num_scopes; i++)
		free(reader->scopes[i]);
	free(reader->scopes);
	free(reader->slots);
	free(reader->chip);
	free(source->traits);
	free(source->outputs.items);
	free(source->fallback.items);
	names_free(&reader->columns);
	input_close(reader->input);
	free(reader);
	return 0;
}

int reader_open(const struct reader_format *format, struct input *input,
		const struct read_opts *opts, struct source **source)
{
	static const struct source_ops ops = {
		.define = reader_define,
		.start = reader_start,
		.read = reader_read,
		.progress = reader_progress,
		.close = reader_close,
	};
	struct reader *reader = xcalloc(1, format->size);
	int failed;

	reader->source = (struct source){ .ops = &ops, .name = input->name };
	reader->format = format;
	reader->opts = *opts;
	reader->input = input;
	input_rewind(input, false);
	failed = format->open(reader);
	if (!failed && !reader->columns.list.count)
		failed = input_fail(input, "the file has no counts");
	if (failed) {
		reader_close(&reader->source);
		return EXIT_FAILURE;
	}
	reader->source.columns = reader->columns.list.items;
	reader->source.num_columns = reader->columns.list.count;
	*source = &reader->source;
	return 0;
}
