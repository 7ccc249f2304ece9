/* SPDX-License-Identifier: MIT */
/* The packets of a Perfetto trace. Times are on CLOCK_BOOTTIME, which needs no clock snapshot. */
#ifndef WRITE_PACKETS_H
#define WRITE_PACKETS_H

#include "writer.h"

/* Declares a GPU counter for each metric, with ids from @first_id. @suffix follows each name. */
void packet_counters(struct buffer *out, uint64_t time_ns, const struct perfcntr_query *query,
		     uint64_t first_id, const char *suffix);

/* Gives those counters the values of sample @i of @block, or all NaN without one. */
void packet_sample(struct buffer *out, uint64_t time_ns, const struct perfcntr_query *query,
		   uint64_t first_id, const struct perfcntr_block *block, size_t i);

void packet_track(struct buffer *out, uint64_t time_ns, uint64_t uuid, const char *name);
void packet_process(struct buffer *out, uint64_t time_ns, uint64_t uuid, int32_t pid,
		    const char *name);
void packet_child_track(struct buffer *out, uint64_t time_ns, uint64_t uuid, uint64_t parent,
			const char *name);
void packet_slice_begin(struct buffer *out, uint64_t time_ns, uint64_t uuid, const char *name,
			const char *detail);
void packet_slice_end(struct buffer *out, uint64_t time_ns, uint64_t uuid);

#endif
