// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "decoder.h"

/* Enough to follow NTP, which bends CLOCK_BOOTTIME by up to 500 parts in a million. */
#define MAX_SLEW 2000
/* Days: more than any stream waits, and little enough to keep the arithmetic in range. */
#define MAX_TICKS (1LL << 44)

int perfcntr_decoder_init(struct perfcntr_decoder *decoder, u32 num_values, size_t size, u64 now)
{
	*decoder = (struct perfcntr_decoder){
		.buffer = malloc(size),
		.size = size,
		.record_size = sizeof(struct msm_record) + num_values * sizeof(u64),
		.overflow_at = SIZE_MAX,
		.time_ns = now,
	};
	return decoder->buffer ? 0 : perfcntr_no_memory();
}

void perfcntr_decoder_destroy(struct perfcntr_decoder *decoder)
{
	free(decoder->buffer);
	decoder->buffer = NULL;
}

int perfcntr_decoder_fill(struct perfcntr_decoder *decoder, int fd)
{
	size_t when_full = (decoder->size - 1) / decoder->record_size * decoder->record_size;

	decoder->filled -= decoder->taken;
	memmove(decoder->buffer, decoder->buffer + decoder->taken, decoder->filled);
	decoder->overflow_at = decoder->overflow_at == decoder->taken ? 0 : SIZE_MAX;
	decoder->taken = 0;

	/* A read stops where the kernel's ring wraps, which may be inside a record. */
	while (decoder->filled < decoder->size) {
		ssize_t got = read(fd, decoder->buffer + decoder->filled,
				   decoder->size - decoder->filled);

		if (got < 0 && errno != EAGAIN && errno != EINTR)
			return perfcntr_fail_errno("cannot read msm's counter stream");
		if (got <= 0)
			break;
		decoder->filled += got;
	}
	if (decoder->filled >= when_full)
		decoder->overflow_at = when_full;
	return 0;
}

static const struct msm_record *record_at(const struct perfcntr_decoder *decoder, size_t offset)
{
	if (offset + decoder->record_size > decoder->filled)
		return NULL;
	return (const void *)(decoder->buffer + offset);
}

static s64 ns_between(u64 from_ticks, u64 to_ticks)
{
	s64 ticks = (s64)(to_ticks - from_ticks);

	return max(min(ticks, MAX_TICKS), -MAX_TICKS) * 625 / 12;
}

static bool follows(const struct msm_record *record, u32 seqno, u64 ticks)
{
	return record->seqno && record->seqno == seqno + 1 && record->ticks > ticks &&
	       record->ticks - ticks < MAX_TICKS;
}

/* The least time that the records after the one at @offset must have taken, up to @limit. */
static s64 span_after(const struct perfcntr_decoder *decoder, size_t offset, s64 limit)
{
	const struct msm_record *record = record_at(decoder, offset), *next;
	s64 span = 0;

	while (span < limit && (next = record_at(decoder, offset += decoder->record_size))) {
		span += follows(next, record->seqno, record->ticks) ?
				ns_between(record->ticks, next->ticks) :
				1;
		record = next;
	}
	return span;
}

/*
 * Within a run, durations come from the GPU's clock, so that rates are right. That clock may stop
 * or restart in a suspend, so each run is placed afresh, between the last one and now.
 */
static u64 place(const struct perfcntr_decoder *decoder, const struct msm_record *record,
		 bool continuous, s64 now)
{
	s64 last = decoder->time_ns;
	s64 wanted = (s64)decoder->clock_ns + ns_between(decoder->clock_ticks, record->ticks);
	s64 earliest = last + 1, latest;

	if (continuous) {
		s64 step = ns_between(decoder->ticks, record->ticks);

		earliest = last + step - step / MAX_SLEW;
		latest = last + step + step / MAX_SLEW;
	} else {
		latest = now - span_after(decoder, decoder->taken, now);
	}
	return max(min(wanted, latest), earliest);
}

bool perfcntr_decoder_next(struct perfcntr_decoder *decoder, u64 now,
			   struct perfcntr_decoded *decoded)
{
	const struct msm_record *record = record_at(decoder, decoder->taken);
	bool continuous, suspended;

	if (!record)
		return false;
	continuous = decoder->continuous && follows(record, decoder->seqno, decoder->ticks);
	suspended = !record->seqno && decoder->taken != decoder->overflow_at;
	*decoded = (struct perfcntr_decoded){
		.record = record,
		.time_ns = place(decoder, record, continuous, now),
	};
	if (!continuous)
		decoded->gap = suspended ? PERFCNTR_ASLEEP : PERFCNTR_LOST;

	decoder->continuous = true;
	decoder->seqno = record->seqno;
	decoder->ticks = record->ticks;
	decoder->time_ns = decoded->time_ns;
	decoder->taken += decoder->record_size;
	return true;
}

void perfcntr_decoder_skip_to(struct perfcntr_decoder *decoder, u64 now)
{
	decoder->continuous = false;
	decoder->time_ns = max(decoder->time_ns, now);
}
