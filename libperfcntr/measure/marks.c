// SPDX-License-Identifier: MIT
#include "marks.h"

static unsigned int next_pass(const struct perfcntr_marks *marks)
{
	unsigned int passes = marks->meter.plan->num_passes;

	return (perfcntr_opening_pass(marks->count / passes, passes) + marks->count) % passes;
}

int perfcntr_marks_begin(struct perfcntr_marks *marks)
{
	int err = perfcntr_meter_begin(&marks->meter, next_pass(marks));

	marks->begun = !err;
	return err;
}

int perfcntr_marks_add(struct perfcntr_marks *marks, const struct perfcntr_scope *scope,
		       uint32_t flags, struct perfcntr_block *block)
{
	struct perfcntr_meter *meter = &marks->meter;
	size_t sample = block->num_samples;
	int err;

	if (!marks->begun)
		return perfcntr_marks_begin(marks);
	if (sample == block->capacity)
		return perfcntr_fail(ENOBUFS, "%zu rows wait to be read", sample);
	perfcntr_pass_virtual_time(meter->plan->device, meter->lap_ns, VIRTUAL_FRAME_NS);
	err = perfcntr_meter_lap(meter, block);
	if (err)
		return err;
	block->row[sample] = marks->count++;
	block->flags[sample] = flags & PERFCNTR_DRAINED;
	err = perfcntr_block_set_scope(block, sample, scope);
	if (!err && (next_pass(marks) != meter->pass || !meter->reserved))
		err = perfcntr_marks_begin(marks);
	return err;
}
