// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "write.h"

void buffer_grow(struct buffer *buffer, size_t more)
{
	size_t half = buffer->length + more + 32;

	buffer->data = xreallocarray(buffer->data, half, 2);
	buffer->room = 2 * half;
}

void put_format(struct buffer *out, const char *format, ...)
{
	va_list args;
	size_t length;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	va_start(args, format);
	vsnprintf(buffer_reserve(out, length + 1), length + 1, format, args);
	va_end(args);
	out->length += length;
}
