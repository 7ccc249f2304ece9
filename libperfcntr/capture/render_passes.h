/* SPDX-License-Identifier: MIT */
/*
 * From the driver's counts for a render pass or a dispatch to its work. The driver cannot tell that
 * it was preempted, so one is trusted only if it lies within a bracket that was not.
 */
#ifndef PERFCNTR_CAPTURE_RENDER_PASSES_H
#define PERFCNTR_CAPTURE_RENDER_PASSES_H

#include "work.h"

#define SOUND_SUBMITS 1024U

struct render_passes {
	struct sound_submit {
		u64 start_ticks, start_ns, busy_ns;
	} submits[SOUND_SUBMITS]; /* a ring of the latest */
	u32 num_submits, num_finished;
	u64 latest_ns; /* a marked pass has no time of its own, and follows the one before */
	size_t num_values;
	u64 values[CAPTURE_PASS_TIMERS + CAPTURE_MAX_COUNTERS + CAPTURE_EVENT_COUNTS];
};

void perfcntr_render_passes_add_submit(struct render_passes *passes, const struct work *submit);
void perfcntr_render_passes_add_counts(struct render_passes *passes,
				       const struct capture_event *event);

/* Fills in @work from the counts that came before @event. */
void perfcntr_render_passes_finish(struct render_passes *passes, const struct work_plan *plan,
				   const struct capture_event *event, struct work *work);

#endif
