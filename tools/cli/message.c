// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "cli.h"

void note(const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	flockfile(stderr);
	fputs("perfcntr-cli: ", stderr);
	put_printable(stderr, text, "\n\t");
	putc('\n', stderr);
	funlockfile(stderr);
}
