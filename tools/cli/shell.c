// SPDX-License-Identifier: MIT
#include <string.h>

#include "cli.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+=:,./-"

char *shell_word(const char *text)
{
	char *quoted, *end;

	if (*text && !text[strspn(text, PLAIN)])
		return xstrdup(text);
	/* Room for the worst: a text that is all quotes. */
	quoted = xcalloc(4 * strlen(text) + sizeof("''"), 1);
	end = quoted;
	*end++ = '\'';
	for (; *text; text++) {
		if (*text == '\'')
			end = stpcpy(end, "'\\'");
		*end++ = *text;
	}
	*end = '\'';
	return quoted;
}
