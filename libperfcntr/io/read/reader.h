/* SPDX-License-Identifier: MIT */
/* What the readers of text formats share: a source that is filled one sample at a time. */
#ifndef READ_READER_H
#define READ_READER_H

#include <perfcntr-io.h>

#include "base/text.h"
#include "input.h"
#include "query/source.h"
#include "spool.h"

#define MAX_COLUMNS 500000

struct reader;

/**
 * struct reader_format - A kind of file.
 * @size: Of the format's own state, which starts with a struct reader.
 * @open: Add the columns, and describe the source.
 * @define: Optional; as for a source, like @settle.
 * @start: Optional. Get ready for the first sample, now that the wanted columns are known.
 * @next: Fill in a sample, whose values start as missing. Returns 1, or 0 at the end.
 * @free: Free what the state points to outside the source's arena, even if @open failed.
 */
struct reader_format {
	size_t size;
	int (*open)(struct reader *reader);
	int (*define)(struct reader *reader, struct perfcntr_catalog *catalog);
	int (*settle)(struct reader *reader, struct perfcntr_catalog *catalog);
	int (*start)(struct reader *reader);
	int (*next)(struct reader *reader);
	void (*free)(struct reader *reader);
};

struct reader {
	struct perfcntr_source source;
	const struct reader_format *format;
	struct perfcntr_file_opts opts; /* what it points to lasts only while opening */
	struct input *input;
	struct spool spool; /* for a format that parses all of its file while opening */

	int *slots; /* for each column, its place in a block, or -1 if it is not wanted */
	size_t num_slots;

	struct perfcntr_block *block;
	size_t sample; /* the one being filled in */
	uint64_t next_row; /* its row, unless the format says otherwise */
	bool finished;
};

extern const struct reader_format csv_format, json_format, likwid_format, timeline_format,
	gem5_format, perf_format, ovr_format;

/* Whether a line, as only that format has it, is among a file's first ones. */
bool likwid_recognises(const char *line);
bool timeline_recognises(const char *line);
bool ovr_recognises(const char *line);
bool gem5_recognises(const char *line);
bool json_recognises(const char *line);

/* Takes the input, and closes it on failure. Returns 0 or a negative errno value. */
int reader_open(const struct reader_format *format, struct input *input,
		const struct perfcntr_file_opts *opts, struct perfcntr_source **source);

/* Finds or adds a column. */
int reader_add_column(struct reader *reader, const char *name, enum quantity quantity);

/* The same, and a new one is reported when the user selects nothing and no metric applies. */
int reader_show_column(struct reader *reader, const char *name, enum quantity quantity);

/* Has a column reported when the user selects nothing, as one of the source's lists says. */
static inline int reader_list_column(struct reader *reader, struct strings *list, int column)
{
	return column < 0 || vector_push(list, source_column(&reader->source, column)) ? -1 : 0;
}

static inline void reader_state_unit(struct reader *reader, int column, const char *unit)
{
	reader->source.declarations.at[column].unit = hash_name(unit) | 1;
}

/* @parent may be NULL. */
int reader_set_scope(struct reader *reader, const char *name, const char *parent);

/* The decimal mark that the user stated, as a DECIMAL_ bit or 0. */
unsigned int reader_decimal(const struct reader *reader);

static inline bool reader_wants(const struct reader *reader, int column)
{
	return column >= 0 && reader->slots[column] >= 0;
}

static inline void reader_put(struct reader *reader, size_t slot, double value,
			      enum perfcntr_status status)
{
	struct perfcntr_block *block = reader->block;
	size_t cell = slot * block->capacity + reader->sample;

	block->values[cell] = status <= PERFCNTR_PARTIAL ? value : NAN;
	block->status[cell] = status;
}

/* Does nothing for a NaN, or for a column that is -1 or not wanted. */
static inline void reader_set(struct reader *reader, int column, double value)
{
	if (reader_wants(reader, column) && !isnan(value))
		reader_put(reader, reader->slots[column], value, PERFCNTR_OK);
}

/* Whether the sample has a value for a column. */
static inline bool reader_has(const struct reader *reader, int column)
{
	const struct perfcntr_block *block = reader->block;

	return reader_wants(reader, column) &&
	       has_value(block->status[reader->slots[column] * block->capacity + reader->sample]);
}

/* Sets each wanted column from @values, which are in the block's order, unless it is NaN there. */
void reader_set_all(struct reader *reader, const double *values);

/* Gives a value that has been set, or is absent, the reason that the file states. */
void reader_mark(struct reader *reader, int column, enum perfcntr_status status);

/* Says how much of the sample's time is behind a value. Call it after setting the flags. */
void reader_set_share(struct reader *reader, int column, double share);

/* Whether a time is from 0 and fits in 64 bits as nanoseconds: up to 126 years. */
static inline bool is_sound_time(double seconds)
{
	return seconds >= 0 && seconds < 4e9;
}

/*
 * Whether a tool that samples at a fixed interval wrote rows before the first that is left. That
 * row's start is then unknown. The last is cut short, so @longest_other needs a row before it.
 */
static inline bool lacks_first_rows(double first_end, double longest_other)
{
	return first_end > 1.75 * longest_other;
}

/* Sets the sample's length in both its forms, if it is known; @column is that of the time. */
void reader_set_seconds(struct reader *reader, int column, double seconds);

#endif
