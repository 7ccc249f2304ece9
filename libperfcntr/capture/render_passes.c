// SPDX-License-Identifier: MIT
#include "render_passes.h"

void perfcntr_render_passes_add_submit(struct render_passes *passes, const struct work *submit)
{
	if (!submit->time_status)
		passes->submits[passes->num_submits++ % SOUND_SUBMITS] =
			(struct sound_submit){ submit->start_ticks, submit->start_ns,
					       submit->busy_ns };
}

void perfcntr_render_passes_add_counts(struct render_passes *passes,
				       const struct capture_event *event)
{
	if (passes->num_values + CAPTURE_EVENT_COUNTS > ARRAY_SIZE(passes->values))
		return;
	memcpy(passes->values + passes->num_values, event->name,
	       CAPTURE_EVENT_COUNTS * sizeof(u64));
	passes->num_values += CAPTURE_EVENT_COUNTS;
}

static bool place_in_submit(const struct render_passes *passes, struct work *work)
{
	u64 start = passes->values[0], end = passes->values[1];

	for (u32 i = 1; start <= end && i <= min(passes->num_submits, SOUND_SUBMITS); i++) {
		const struct sound_submit *submit =
			&passes->submits[(passes->num_submits - i) % SOUND_SUBMITS];

		if (start < submit->start_ticks || end - submit->start_ticks > UINT32_MAX ||
		    ticks_to_ns(end - submit->start_ticks) > submit->busy_ns)
			continue;
		work->start_ns = submit->start_ns + ticks_to_ns(start - submit->start_ticks);
		work->busy_ns = ticks_to_ns(end - start);
		work->end_ns = work->start_ns + work->busy_ns;
		return true;
	}
	return false;
}

void perfcntr_render_passes_finish(struct render_passes *passes, const struct work_plan *plan,
				   const struct capture_event *event, struct work *work)
{
	u32 count = plan->setup->num_counters;
	bool whole =
		event->flags & CAPTURE_SETTLED && passes->num_values >= CAPTURE_PASS_TIMERS + count;

	passes->num_values = 0;
	passes->num_finished++;
	perfcntr_work_clear(work, plan, 0);
	work->weight = 1;
	work->start_ns = work->end_ns = max(event->time_ns, passes->latest_ns);
	if (!whole || !place_in_submit(passes, work)) {
		perfcntr_work_invalidate(
			work, event->flags & CAPTURE_HAS_QUERIES ? PERFCNTR_STOLEN : PERFCNTR_LOST);
		return;
	}
	passes->latest_ns = work->end_ns;
	for (u32 i = 0; i < count; i++) {
		u64 value = passes->values[CAPTURE_PASS_TIMERS + i];

		if (value == CAPTURE_NO_COUNT)
			work->cells[plan->inputs[i]].status = PERFCNTR_MISSING_INPUT;
		else if ((s64)value < 0) /* the counter was zeroed, and the subtraction wrapped */
			perfcntr_work_invalidate_counts(work, PERFCNTR_RESET);
		else
			work->cells[plan->inputs[i]].value = (double)value;
	}
}
