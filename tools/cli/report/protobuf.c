// SPDX-License-Identifier: MIT
#include <endian.h>

#include "protobuf.h"

#define VARINT_MAX 10

enum wire_type {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_SIZED
};

static inline char *format_varint(char *next, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*next++ = (char)(value | 0x80);
	*next++ = (char)value;
	return next;
}

/* Leaves room for a number after the tag. */
static inline char *start_field(struct buffer *out, unsigned int field, enum wire_type type)
{
	return format_varint(buffer_reserve(out, 2 * VARINT_MAX), field << 3 | type);
}

void proto_integer(struct buffer *out, unsigned int field, uint64_t value)
{
	buffer_advance(out, format_varint(start_field(out, field, WIRE_VARINT), value));
}

void proto_double(struct buffer *out, unsigned int field, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	bits = htole64(bits);
	buffer_advance(out, mempcpy(start_field(out, field, WIRE_FIXED64), &bits, sizeof(bits)));
}

void proto_string(struct buffer *out, unsigned int field, const char *text)
{
	size_t start = proto_open(out, field);

	put_utf8(out, text);
	proto_close(out, start);
}

/* One byte is set aside for the size, which is enough for most. */
size_t proto_open(struct buffer *out, unsigned int field)
{
	buffer_advance(out, start_field(out, field, WIRE_SIZED) + 1);
	return out->length;
}

void proto_close(struct buffer *out, size_t start)
{
	size_t size = out->length - start, more = 0;

	for (size_t rest = size >> 7; rest; rest >>= 7)
		more++;
	if (more) {
		buffer_reserve(out, more);
		memmove(out->data + start + more, out->data + start, size);
		out->length += more;
	}
	format_varint(out->data + start - 1, size);
}
