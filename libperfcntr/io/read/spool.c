// SPDX-License-Identifier: MIT
#include "spool.h"

#define BUFFER_BYTES (256 << 10)

static int flush(struct spool *spool)
{
	if (scratch_store(&spool->file, spool->offset, spool->buffer, spool->next))
		return -1;
	spool->offset += spool->next;
	spool->next = 0;
	return 0;
}

int spool_write_across(struct spool *spool, const void *bytes, size_t size)
{
	if (!spool->buffer)
		spool->buffer = perfcntr_alloc(BUFFER_BYTES, 1);
	if (!spool->buffer)
		return -1;
	spool->end = BUFFER_BYTES;
	for (size_t done = 0, count; done < size; done += count) {
		if (spool->next == spool->end && flush(spool))
			return -1;
		count = min(size - done, spool->end - spool->next);
		memcpy(spool->buffer + spool->next, (const char *)bytes + done, count);
		spool->next += count;
	}
	return 0;
}

int spool_write_text(struct spool *spool, const char *text)
{
	size_t length = strlen(text);

	return spool_write(spool, &length, sizeof(length)) ? -1 : spool_write(spool, text, length);
}

int spool_rewind(struct spool *spool)
{
	if (!spool->size) {
		spool->size = spool->offset + spool->next;
		if (spool->file && flush(spool))
			return -1;
	}
	/* Without a file, all of it is in the buffer. */
	spool->end = spool->file ? 0 : spool->size;
	spool->offset = spool->next = 0;
	return 0;
}

static int refill(struct spool *spool)
{
	spool->offset += spool->end;
	spool->next = 0;
	spool->end = min(spool->size - spool->offset, BUFFER_BYTES);
	if (spool->end)
		return scratch_load(spool->file, spool->offset, spool->buffer, spool->end);
	(void)perfcntr_fail(EIO, "a temporary file ends too soon");
	return -1;
}

int spool_read_across(struct spool *spool, void *bytes, size_t size)
{
	for (size_t done = 0, count; done < size; done += count) {
		if (spool->next == spool->end && refill(spool))
			return -1;
		count = min(size - done, spool->end - spool->next);
		memcpy((char *)bytes + done, spool->buffer + spool->next, count);
		spool->next += count;
	}
	return 0;
}

int spool_read_text(struct spool *spool, struct spooled_text *text)
{
	if (spool_read(spool, &text->count, sizeof(text->count)) ||
	    vector_reserve(text, text->count + 1))
		return -1;
	text->at[text->count] = '\0';
	return spool_read(spool, text->at, text->count);
}

void spool_free(struct spool *spool)
{
	if (spool->file)
		fclose(spool->file);
	free(spool->buffer);
}
