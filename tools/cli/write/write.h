/* SPDX-License-Identifier: MIT */
/* What writers are built from. */
#ifndef CLI_WRITE_H
#define CLI_WRITE_H

#include <string.h>

#include "writer.h"

#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* buffer.c: bytes that grow. Zeroed means empty; free it with free(buffer->data). */
struct buffer {
	char *data;
	size_t length, room;
};

void buffer_grow(struct buffer *buffer, size_t more);
void put_format(struct buffer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Makes room for @more bytes, to be filled in and then kept with buffer_advance(). */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (buffer->room - buffer->length <= more)
		buffer_grow(buffer, more);
	return buffer->data + buffer->length;
}

static inline void buffer_advance(struct buffer *buffer, const char *end)
{
	buffer->length = end - buffer->data;
}

static inline void put_bytes(struct buffer *out, const void *bytes, size_t count)
{
	if (count)
		memcpy(buffer_reserve(out, count), bytes, count);
	out->length += count;
}

static inline void put_text(struct buffer *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

static inline void put_char(struct buffer *out, char c)
{
	put_bytes(out, &c, 1);
}

/* The contents as a string, until the buffer next changes. */
static inline char *buffer_string(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->data;
}

/* number.c */
void put_integer(struct buffer *out, uint64_t value);
void put_number(struct buffer *out, double value, const char *absent);
char *format_readable(char *text, double value); /* rounded and grouped; returns @text */

/* text.c: users' text, made harmless. A byte that is not UTF-8 is taken as Latin-1. */
void put_utf8(struct buffer *out, const char *text);
void put_json_string(struct buffer *out, const char *text); /* safe inside <script> too */
void put_csv_text(struct buffer *out, const char *text, bool terminal);
size_t put_terminal_text(struct buffer *out, const char *text); /* returns its width */

/* bar.c */
bool terminal_has_unicode(void);
const char *bar_cell(double fill); /* one character of a bar: empty up to 0, full from 1 */

/* output.c */
int output_send(FILE *file, struct buffer *buffer); /* writes and empties it */
int output_keep(void); /* the new file takes the place of the old one now */
void output_spoil(void); /* unless already kept, it never will */

/**
 * struct target - A file that is being made.
 * @path: Where it belongs.
 * @draft: Where it is while an older file is still at @path; otherwise NULL.
 */
struct target {
	char *path;
	char *draft;
};

static inline const char *target_location(const struct target *target)
{
	return target->draft ? target->draft : target->path;
}

int target_create(const struct options *options, struct target *target, int *fd);
int target_keep(struct target *target);
void target_remove(struct target *target);
void target_free(struct target *target);

/* sink.c: the first member of every writer. */
struct sink {
	struct writer ops;
	FILE *file;
	bool terminal;
	const struct report *report;
	struct buffer out;
};

void *sink_new(size_t size, const struct writer *ops, FILE *file);
int sink_row_done(struct sink *sink);
int sink_batch_done(struct sink *sink);
int sink_end(struct writer *writer, const struct overall *overall);
void sink_free(struct writer *writer);

static inline struct sink *to_sink(struct writer *writer)
{
	return container_of(writer, struct sink, ops);
}

static inline bool has_value(uint8_t status)
{
	return status <= PERFCNTR_PARTIAL;
}

static inline uint64_t row_start_ns(const struct perfcntr_block *rows, size_t i)
{
	return rows->time_ns[i] > rows->duration_ns[i] ? rows->time_ns[i] - rows->duration_ns[i] :
							 0;
}

/* Extends a list such as "A=scaled;B=reset", unless @status is PERFCNTR_OK. */
static inline void put_reason(struct buffer *list, const char *name, uint8_t status)
{
	if (status == PERFCNTR_OK)
		return;
	if (list->length)
		put_char(list, ';');
	put_text(list, name);
	put_char(list, '=');
	put_text(list, perfcntr_status_name(status));
}

const char *source_chip_name(const struct source *source); /* "" if there is none */
void put_title(struct buffer *out, const struct source *source);
void put_extent(struct buffer *out, const struct overall *overall); /* "20 rows over 2 s" */
const char *unit_symbol(const char *unit);
const char *better_name(enum perfcntr_better better); /* NULL if unknown */

/* grid.c: aligned columns of text, filled row by row. Columns only ever widen. */
enum align {
	ALIGN_LEFT,
	ALIGN_RIGHT,
	ALIGN_ATTACHED, /* left, and touching the column before */
};

struct grid;

struct grid *grid_new(size_t num_columns);
void grid_add(struct grid *grid, const char *text, enum align align);
void grid_end_row(struct grid *grid);
size_t grid_width(const struct grid *grid);
void grid_clear(struct grid *grid); /* the cells, not the widths */
void grid_print(struct grid *grid, struct buffer *out); /* and clear */
void grid_free(struct grid *grid);

#endif
