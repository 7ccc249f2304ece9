// SPDX-License-Identifier: MIT
#include "tally.h"

void perfcntr_tally_init(struct perfcntr_tally *tally, u32 count)
{
	tally->count = count;
	for (u32 i = 0; i < count; i++)
		tally->readings[i] = (struct perfcntr_reading){ .status = PERFCNTR_ASLEEP };
}

void perfcntr_tally_stop(struct perfcntr_tally *tally, u32 index, enum perfcntr_status cause)
{
	struct perfcntr_reading *reading = &tally->readings[index];

	if (reading->status != PERFCNTR_OK)
		return;
	reading->gaps++;
	reading->status = cause;
	reading->last_gap = cause;
}

void perfcntr_tally_stop_all(struct perfcntr_tally *tally, enum perfcntr_status cause)
{
	for (u32 i = 0; i < tally->count; i++)
		perfcntr_tally_stop(tally, i, cause);
}

void perfcntr_tally_update(struct perfcntr_tally *tally, const u64 *raw)
{
	/* Counters are cleared together, and a fast one may have passed its old value since. */
	for (u32 i = 0; i < tally->count; i++)
		if (tally->readings[i].status == PERFCNTR_OK && raw[i] < tally->raw[i])
			perfcntr_tally_stop_all(tally, PERFCNTR_RESET);

	for (u32 i = 0; i < tally->count; i++) {
		if (tally->readings[i].status == PERFCNTR_OK)
			tally->readings[i].total += raw[i] - tally->raw[i];
		tally->readings[i].status = PERFCNTR_OK;
		tally->raw[i] = raw[i];
	}
}
