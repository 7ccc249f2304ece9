/* SPDX-License-Identifier: MIT */
/* Bytes that grow. Zeroed means empty; free it with free(buffer->at). */
#ifndef WRITE_BUFFER_H
#define WRITE_BUFFER_H

#include <perfcntr-io.h>

#include "base/containers.h"

/* A vector that remembers running out of memory, so that only whoever sends it need look. */
struct buffer {
	char *at;
	size_t count, room;
	bool failed;
};

/* Makes room for @more bytes, to be filled in and then kept with buffer_advance(); or gives NULL. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (!vector_reserve(buffer, buffer->count + more + 1))
		return buffer->at + buffer->count;
	buffer->failed = true;
	return NULL;
}

static inline void buffer_advance(struct buffer *buffer, const char *end)
{
	buffer->count = end - buffer->at;
}

static inline void put_bytes(struct buffer *out, const void *bytes, size_t count)
{
	char *next = count ? buffer_reserve(out, count) : NULL;

	if (next)
		buffer_advance(out, mempcpy(next, bytes, count));
}

static inline void put_text(struct buffer *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

static inline void put_char(struct buffer *out, char c)
{
	put_bytes(out, &c, 1);
}

/* The contents as a string, until the buffer next changes. A failure is passed on to @user. */
static inline const char *buffer_string(struct buffer *buffer, struct buffer *user)
{
	char *end = buffer_reserve(buffer, 0);

	user->failed |= buffer->failed;
	if (!end)
		return "";
	*end = '\0';
	return buffer->at;
}

/* buffer.c */
void put_format(struct buffer *out, const char *format, ...) __printf(2, 3);

/* number.c. These return the end of the text, and add no NUL. */
#define NUMBER_MAX PERFCNTR_NUMBER_MAX /* room that they may scribble on */
char *format_integer(char *text, uint64_t value);
char *format_number(char *text, double value); /* the shortest that reads back as @value */
char *format_fixed(char *text, double value, int decimals); /* as "%.*f", from 1 to 6 */
char *format_readable(char *text, double value); /* as perfcntr_number_text() */
void put_integer(struct buffer *out, uint64_t value);
void put_number(struct buffer *out, double value, const char *absent);

/* text.c: users' text, made harmless. A byte that is not UTF-8 becomes U+FFFD. */
void put_utf8(struct buffer *out, const char *text);
void put_json_string(struct buffer *out, const char *text); /* safe inside <script> too */
void put_csv_text(struct buffer *out, const char *text, bool terminal);
size_t put_terminal_text(struct buffer *out, const char *text); /* returns its width */

/* Members of a JSON object, with a comma before all but the first. */
void put_json_key(struct buffer *out, const char *key);
void put_json_text(struct buffer *out, const char *key, const char *text);
void put_json_number(struct buffer *out, const char *key, double value);

#endif
