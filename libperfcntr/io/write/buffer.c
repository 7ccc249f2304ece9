// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "buffer.h"

void put_format(struct buffer *out, const char *format, ...)
{
	va_list args;
	size_t length;
	char *next;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	next = buffer_reserve(out, length);
	if (!next)
		return;
	va_start(args, format);
	out->count += vsnprintf(next, length + 1, format, args);
	va_end(args);
}
