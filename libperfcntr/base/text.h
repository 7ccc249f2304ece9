/* SPDX-License-Identifier: MIT */
/* The text of definitions and event tables. See also perfcntr_text_read(). */
#ifndef PERFCNTR_TEXT_H
#define PERFCNTR_TEXT_H

#include "internal.h"

/* Gives what perfcntr_text_read() would for a file of these bytes. */
int perfcntr_text_copy(const char *path, const char *bytes, size_t length, char **text);

/* Cuts off the next line, whichever way it ends. NULL at the end of the text. */
char *perfcntr_text_line(char **rest);

/* The <ctype.h> ones depend on the locale. */
static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char to_upper(char c)
{
	return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

#endif
