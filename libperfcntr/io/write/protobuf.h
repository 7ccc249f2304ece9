/* SPDX-License-Identifier: MIT */
/* The little of protobuf's wire format that a trace needs. */
#ifndef WRITE_PROTOBUF_H
#define WRITE_PROTOBUF_H

#include "buffer.h"

void proto_integer(struct buffer *out, unsigned int field, uint64_t value);
void proto_double(struct buffer *out, unsigned int field, double value);
void proto_string(struct buffer *out, unsigned int field, const char *text);

/* A nested message. Give proto_close() what proto_open() returned. */
size_t proto_open(struct buffer *out, unsigned int field);
void proto_close(struct buffer *out, size_t start);

#endif
