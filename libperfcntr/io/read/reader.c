// SPDX-License-Identifier: MIT
#include <string.h>

#include "reader.h"
#include "table.h"

int reader_add_column(struct reader *reader, const char *name, enum quantity quantity)
{
	int column;

	/* A format that reads its file twice meets each name again. */
	if (reader->slots) {
		column = perfcntr_names_find(&reader->source.columns, name);
		return column < 0 ? input_fail(reader->input, "the file has changed") : column;
	}
	column = perfcntr_source_add_column(&reader->source, name, quantity);
	if (column == MAX_COLUMNS)
		return input_fail(reader->input, "the file has more than the limit of %d names",
				  MAX_COLUMNS);
	return max(column, -1);
}

int reader_show_column(struct reader *reader, const char *name, enum quantity quantity)
{
	int known = (int)reader->source.columns.list.count;
	int column = reader_add_column(reader, name, quantity);

	if (column == known && reader_list_column(reader, &reader->source.fallback, column))
		return -1;
	return column;
}

int reader_set_scope(struct reader *reader, const char *name, const char *parent)
{
	const struct perfcntr_scope scope = { reader->source.shape.kind, 0, name, parent };

	return perfcntr_block_set_scope(reader->block, reader->sample, &scope) ? -1 : 0;
}

unsigned int reader_decimal(const struct reader *reader)
{
	if (!reader->opts.decimal_mark)
		return 0;
	return reader->opts.decimal_mark == ',' ? DECIMAL_COMMA : DECIMAL_POINT;
}

void reader_set_all(struct reader *reader, const double *values)
{
	for (size_t slot = 0; slot < reader->num_slots; slot++)
		if (!isnan(values[slot]))
			reader_put(reader, slot, values[slot], PERFCNTR_OK);
}

void reader_mark(struct reader *reader, int column, enum perfcntr_status status)
{
	const struct perfcntr_block *block = reader->block;
	double value;

	if (!reader_wants(reader, column))
		return;
	value = block->values[reader->slots[column] * block->capacity + reader->sample];
	if (!isnan(value) || status > PERFCNTR_PARTIAL)
		reader_put(reader, reader->slots[column], value, status);
}

void reader_set_share(struct reader *reader, int column, double share)
{
	struct perfcntr_block *block = reader->block;
	size_t i = reader->sample;

	if (!reader_wants(reader, column))
		return;
	if (!(block->flags[i] & PERFCNTR_HAS_SHARES))
		for (size_t slot = 0; slot < block->num_columns; slot++)
			block->shares[slot * block->capacity + i] = 1;
	block->flags[i] |= PERFCNTR_HAS_SHARES;
	block->shares[reader->slots[column] * block->capacity + i] = share;
}

void reader_set_seconds(struct reader *reader, int column, double seconds)
{
	reader_set(reader, column, seconds);
	if (is_sound_time(seconds))
		reader->block->duration_ns[reader->sample] = llround(seconds * 1e9);
}

static struct reader *reader_of(const struct perfcntr_source *source)
{
	return container_of(source, struct reader, source);
}

static int to_errno(int result)
{
	return result < 0 ? perfcntr_last_failure() : result;
}

static int reader_define(struct perfcntr_source *source)
{
	struct reader *reader = reader_of(source);

	return reader->format->define ? to_errno(reader->format->define(reader, source->catalog)) :
					0;
}

static int reader_settle(struct perfcntr_source *source)
{
	struct reader *reader = reader_of(source);

	return reader->format->settle ? to_errno(reader->format->settle(reader, source->catalog)) :
					0;
}

static int reader_start(struct perfcntr_source *source, const size_t *columns, size_t count)
{
	struct reader *reader = reader_of(source);

	if (!arena_array(&source->arena, reader->slots, source->columns.list.count))
		return -ENOMEM;
	for (size_t i = 0; i < source->columns.list.count; i++)
		reader->slots[i] = -1;
	for (size_t i = 0; i < count; i++)
		reader->slots[columns[i]] = (int)i;
	reader->num_slots = count;
	if (spool_rewind(&reader->spool))
		return perfcntr_last_failure();
	return reader->format->start ? to_errno(reader->format->start(reader)) : 0;
}

static void clear_block(struct reader *reader, struct perfcntr_block *block)
{
	size_t num_cells = reader->num_slots * block->capacity;

	for (size_t i = 0; i < num_cells; i++)
		block->values[i] = NAN;
	memset(block->status, PERFCNTR_MISSING_INPUT, num_cells);
	for (size_t i = 0; i < block->capacity; i++) {
		block->time_ns[i] = block->duration_ns[i] = block->lost[i] = 0;
		block->pass[i] = block->flags[i] = 0;
		block->scopes[i] = (struct perfcntr_scope){ reader->source.shape.kind, 0, "", "" };
	}
	reader->block = block;
	reader->sample = 0;
}

static int reader_read(struct perfcntr_source *source, struct perfcntr_block *block)
{
	struct reader *reader = reader_of(source);

	clear_block(reader, block);
	while (!reader->finished && reader->sample < block->capacity) {
		int more;

		block->row[reader->sample] = reader->next_row++;
		more = reader->format->next(reader);
		if (more < 0)
			return to_errno(more);
		reader->finished = !more;
		reader->sample += more;
	}
	block->num_samples = reader->sample;
	return (int)reader->sample;
}

static double reader_progress(const struct perfcntr_source *source)
{
	const struct reader *reader = reader_of(source);

	if (reader->spool.size)
		return spool_progress(&reader->spool);
	return reader->slots ? input_progress(reader->input) : 0;
}

static void reader_close(struct perfcntr_source *source)
{
	struct reader *reader = reader_of(source);

	reader->format->free(reader);
	spool_free(&reader->spool);
	input_close(reader->input);
}

int reader_open(const struct reader_format *format, struct input *input,
		const struct perfcntr_file_opts *opts, struct perfcntr_source **source)
{
	static const struct source_ops ops = {
		.define = reader_define,
		.settle = reader_settle,
		.start = reader_start,
		.read = reader_read,
		.progress = reader_progress,
		.close = reader_close,
	};
	struct reader *reader = perfcntr_alloc(1, format->size);
	int failed;

	if (!reader) {
		input_close(input);
		return -ENOMEM;
	}
	reader->source = (struct perfcntr_source){ .ops = &ops, .name = input->name };
	reader->format = format;
	reader->opts = *opts;
	reader->input = input;
	input_rewind(input, false);
	failed = format->open(reader);
	if (!failed && !reader->source.columns.list.count)
		failed = input_fail(input, "the file has no counts");
	if (failed) {
		perfcntr_source_close(&reader->source);
		return perfcntr_last_failure();
	}
	*source = &reader->source;
	return 0;
}
