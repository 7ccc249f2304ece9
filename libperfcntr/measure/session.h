/* SPDX-License-Identifier: MIT */
/* A session either streams one pass or rotates through all of them. */
#ifndef PERFCNTR_SESSION_H
#define PERFCNTR_SESSION_H

#include "meter.h"

#define PERFCNTR_SLICE_NS (10 * NSEC_PER_MSEC)

struct perfcntr_streamed {
	struct perfcntr_block *block; /* with the counters in the pass's order */
	u64 period_ns;
	u64 periods; /* that the samples so far cover */
};

/* A row is a whole number of cycles, and a cycle is one slice of each pass. */
struct perfcntr_rotation {
	u64 covered_ns; /* where the latest sample ended */
	u64 row_end_ns, cycle_end_ns, slice_end_ns;
	u64 least_slice_ns;
	u64 cycles;
	u64 changes, changing_ns; /* of pass: how many took time, and how much in all */
	unsigned int pass;
	unsigned int slices_left; /* in this cycle, the open one included */
	bool row_is_whole; /* a cycle of it has ended */
	bool in_slice;
};

struct perfcntr_session {
	const struct perfcntr_plan *plan;
	const struct perfcntr_session_ops *ops;
	struct perfcntr_session_opts opts;
	struct perfcntr_meter meter;
	u64 start_ns;
	u64 end_ns; /* U64_MAX without a duration */
	u64 row;
	bool started, stopping, ended;
	struct perfcntr_streamed streamed;
	struct perfcntr_rotation rotation;
};

/**
 * struct perfcntr_session_ops - A way to measure.
 * @start: Begin to count, and set the session's @start_ns.
 * @read: Fill an empty block, waiting until @deadline_ns at most. Returns 0 or an error.
 * @due: When a read will next have something to do.
 * @peek: Optional. Put what has been counted since the last sample in an empty block.
 */
struct perfcntr_session_ops {
	int (*start)(struct perfcntr_session *session);
	int (*read)(struct perfcntr_session *session, struct perfcntr_block *block,
		    u64 deadline_ns);
	u64 (*due)(const struct perfcntr_session *session);
	int (*peek)(struct perfcntr_session *session, struct perfcntr_block *block);
};

extern const struct perfcntr_session_ops perfcntr_streamed_ops, perfcntr_rotation_ops;

static inline u64 perfcntr_add_time(u64 time_ns, u64 length_ns)
{
	return time_ns + min(length_ns, U64_MAX - time_ns);
}

/* What perfcntr_session_new() has to say against these options, without reserving anything. */
int perfcntr_session_check(const struct perfcntr_plan *plan,
			   const struct perfcntr_session_opts *opts);

/* stream.c: replaces a block's samples with the one in progress, which goes on. */
int perfcntr_counters_peek_stream(struct perfcntr_counters *counters, struct perfcntr_block *block);

#endif
