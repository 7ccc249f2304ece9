/* SPDX-License-Identifier: MIT */
/*
 * A text file or pipe as lines of UTF-8, whatever its line ends and byte order mark. In this
 * folder, a function that fails has left a message, and returns -1.
 */
#ifndef READ_INPUT_H
#define READ_INPUT_H

#include <iconv.h>
#include <sys/types.h>

#include "base/containers.h"

#define MAX_LINE_BYTES (4 << 20)
#define INPUT_CHUNK 65536

struct input {
	char *name;
	bool standard; /* it is standard input */
	bool exported; /* it is text that was made from the database of that name */
	char *line; /* without its end; the caller may change it */
	size_t length;
	unsigned long number; /* of that line, from 1 */
	bool ended; /* it had a line end */

	VECTOR(char) text; /* holds the line */
	bool again, after_cr, noted_cut;
	int fd;
	off_t start, size; /* the size is 0 for a pipe */
	off_t offset;
	FILE *copy; /* what has come from a pipe, while it may be needed again */
	off_t copied;
	bool last_pass;
	bool utf16;
	iconv_t decoder;
	size_t num_undecoded;
	char undecoded[INPUT_CHUNK / 2];
	char *next, *end;
	char chunk[INPUT_CHUNK + 1];
};

/* "-" is standard input. */
struct input *input_open(const char *path);

/* Reads @text, which the caller has written and still closes, under the @name of its origin. */
struct input *input_open_export(FILE *text, const char *name);

/* For another thread to read the same bytes, if input_can_seek(). */
struct input *input_open_again(const struct input *input);
void input_close(struct input *input);

/* Whether the bytes of an input that has not been read yet start with @magic. */
bool input_starts_with(const struct input *input, const char *magic);

/* Returns 1, or 0 at the end. */
int input_next(struct input *input);

/* Has input_next() give the current line once more. */
void input_unread(struct input *input);

/* Goes back to line 1. After a rewind for the @last_pass, a pipe is no longer copied to disk. */
void input_rewind(struct input *input, bool last_pass);

/* Whether it can go to any byte. A pipe cannot, nor can text that is decoded on the way. */
static inline bool input_can_seek(const struct input *input)
{
	return input->size > 0 && !input->utf16;
}

/* Where the next line starts. After a CR, it may start with the LF that is still to be skipped. */
struct position {
	off_t offset;
	bool after_cr;
};

static inline struct position input_tell(const struct input *input)
{
	return (struct position){ input->offset - (input->end - input->next), input->after_cr };
}

static inline void input_seek(struct input *input, struct position position)
{
	input->offset = position.offset;
	input->after_cr = position.after_cr;
	input->next = input->end = input->chunk;
}

/* From 0 to 1; 0 for a pipe. */
double input_progress(const struct input *input);

/* Both put "file:line: " before the text. */
void input_note(const struct input *input, const char *format, ...) __printf(2, 3);
void input_set_error(const struct input *input, enum perfcntr_hint hint, const char *format, ...)
	__printf(3, 4);
#define input_fail_hint(...) (input_set_error(__VA_ARGS__), -1)
#define input_fail(input, ...) input_fail_hint(input, PERFCNTR_HINT_NONE, __VA_ARGS__)

/* For a line of a tool that ends all of its lines. An editor may have dropped the last end. */
void input_note_if_cut(struct input *input);

/* An anonymous file under $TMPDIR, or NULL. */
FILE *scratch_open(void);

#endif
