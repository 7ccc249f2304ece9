/* SPDX-License-Identifier: MIT */
/* From the bytes of msm's stream to whole records, with their gaps and their CLOCK_BOOTTIME. */
#ifndef PERFCNTR_DECODER_H
#define PERFCNTR_DECODER_H

#include "base/internal.h"
#include "abi.h"

struct perfcntr_decoder {
	char *buffer;
	size_t size; /* the same as the kernel's buffer */
	size_t filled;
	size_t taken;
	size_t record_size;
	size_t overflow_at; /* where in the buffer a restart means an overflow, not a suspend */

	bool continuous; /* the next record may follow on from these three */
	u32 seqno;
	u64 ticks;
	u64 time_ns;

	u64 clock_ticks; /* one instant on both clocks */
	u64 clock_ns;
};

struct perfcntr_decoded {
	const struct msm_record *record;
	u64 time_ns; /* always rises */
	enum perfcntr_status gap; /* PERFCNTR_OK if it may be compared with the record before */
};

int perfcntr_decoder_init(struct perfcntr_decoder *decoder, u32 num_values, size_t size, u64 now);
void perfcntr_decoder_destroy(struct perfcntr_decoder *decoder);

/* Take in all that the non-blocking @fd holds. Call it once the earlier records are used up. */
int perfcntr_decoder_fill(struct perfcntr_decoder *decoder, int fd);

/* @now is any time after the fill. Return: false if no whole record is left. */
bool perfcntr_decoder_next(struct perfcntr_decoder *decoder, u64 now,
			   struct perfcntr_decoded *decoded);

/* The time up to @now has been reported as a gap: later records come after it. */
void perfcntr_decoder_skip_to(struct perfcntr_decoder *decoder, u64 now);

#endif
