/* SPDX-License-Identifier: MIT */
/*
 * A source must list its columns before its first sample, but in many formats any line may bring a
 * new name. Such a reader parses its file once while it opens, and keeps the numbers in a spool: a
 * queue of bytes that moves to a temporary file when it outgrows its buffer.
 */
#ifndef READ_SPOOL_H
#define READ_SPOOL_H

#include "scratch.h"

/* A zeroed one is ready for writing. */
struct spool {
	FILE *file;
	char *buffer;
	size_t next, end; /* the part of the buffer that is left to write, or to read */
	uint64_t offset; /* of the buffer in the file */
	uint64_t size; /* once it is being read */
};

/* The usual record. Each reader gives the tag its own meaning. */
struct spooled_value {
	int32_t column, tag;
	double value;
};

/* For a column, this ends a run of values. */
#define SPOOL_END (-1)

int spool_write_across(struct spool *spool, const void *bytes, size_t size);
int spool_read_across(struct spool *spool, void *bytes, size_t size);

static inline int spool_write(struct spool *spool, const void *bytes, size_t size)
{
	if (size >= spool->end - spool->next)
		return spool_write_across(spool, bytes, size);
	memcpy(spool->buffer + spool->next, bytes, size);
	spool->next += size;
	return 0;
}

static inline int spool_write_value(struct spool *spool, int column, int tag, double value)
{
	const int32_t head[] = { column, tag };

	/* In halves: copying a struct that was just stored in pieces would stall the CPU. */
	return spool_write(spool, head, sizeof(head)) ? -1 :
							spool_write(spool, &value, sizeof(value));
}

int spool_write_text(struct spool *spool, const char *text);

/* Ends the writing, and goes to the first byte. */
int spool_rewind(struct spool *spool);

static inline bool spool_at_end(const struct spool *spool)
{
	return spool->offset + spool->next == spool->size;
}

static inline int spool_read(struct spool *spool, void *bytes, size_t size)
{
	if (size >= spool->end - spool->next)
		return spool_read_across(spool, bytes, size);
	memcpy(bytes, spool->buffer + spool->next, size);
	spool->next += size;
	return 0;
}

/* Returns 1, or 0 for a SPOOL_END. */
static inline int spool_read_value(struct spool *spool, struct spooled_value *record)
{
	return spool_read(spool, record, sizeof(*record)) ? -1 : record->column != SPOOL_END;
}

struct spooled_text {
	char *at; /* a vector */
	size_t count, room;
};

int spool_read_text(struct spool *spool, struct spooled_text *text);

/* How much has been read, from 0 to 1. Only for a spool that has a size. */
static inline double spool_progress(const struct spool *spool)
{
	return (double)(spool->offset + spool->next) / (double)spool->size;
}

void spool_free(struct spool *spool);

#endif
