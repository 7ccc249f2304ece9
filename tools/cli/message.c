// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <string.h>

#include "cli.h"

void put_printable(FILE *file, const char *text, const char *keep)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		/* U+0080 to U+009F are controls too, and some terminals obey them. */
		bool wide_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f;
		bool control = (*c < ' ' || *c == 0x7f) && !strchr(keep, *c);

		putc(control || wide_control ? '?' : *c, file);
		c += wide_control;
	}
}

void note(const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fputs("perfcntr-cli: ", stderr);
	put_printable(stderr, text, "\n\t");
	putc('\n', stderr);
}
