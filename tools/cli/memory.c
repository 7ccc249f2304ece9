// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <string.h>

#include "cli.h"

static void *must_have(void *memory)
{
	if (!memory)
		exit(fail("out of memory"));
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return must_have(calloc(count ? count : 1, size));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return must_have(reallocarray(memory, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return must_have(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return must_have(text);
}
