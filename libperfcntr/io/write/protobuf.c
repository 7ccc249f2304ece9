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

static inline void put_varint(struct buffer *out, uint64_t value)
{
	char *next = buffer_reserve(out, VARINT_MAX);

	if (next)
		buffer_advance(out, format_varint(next, value));
}

void proto_integer(struct buffer *out, unsigned int field, uint64_t value)
{
	put_varint(out, field << 3 | WIRE_VARINT);
	put_varint(out, value);
}

void proto_double(struct buffer *out, unsigned int field, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	bits = htole64(bits);
	put_varint(out, field << 3 | WIRE_FIXED64);
	put_bytes(out, &bits, sizeof(bits));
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
	put_varint(out, field << 3 | WIRE_SIZED);
	put_char(out, 0);
	return out->count;
}

void proto_close(struct buffer *out, size_t start)
{
	size_t size = out->count - start, more = 0;

	for (size_t rest = size >> 7; rest; rest >>= 7)
		more++;
	if (out->failed || !buffer_reserve(out, more))
		return;
	if (more) {
		memmove(out->at + start + more, out->at + start, size);
		out->count += more;
	}
	format_varint(out->at + start - 1, size);
}
