/* SPDX-License-Identifier: MIT */
/* Totals for the back ends whose driver gives only raw counter values. */
#ifndef PERFCNTR_TALLY_H
#define PERFCNTR_TALLY_H

#include "kernel/uapi/perfcntr.h"
#include "base/internal.h"

struct perfcntr_tally {
	u32 count;
	u64 raw[PERFCNTR_IOC_MAX_COUNTERS];
	struct perfcntr_reading readings[PERFCNTR_IOC_MAX_COUNTERS];
};

/* Nothing counts until the first update. */
void perfcntr_tally_init(struct perfcntr_tally *tally, u32 count);

/* Add what was counted since the last update. After a gap, only take a new baseline. */
void perfcntr_tally_update(struct perfcntr_tally *tally, const u64 *raw);

/* Begin a gap, in one counter or in all. The next update ends it. */
void perfcntr_tally_stop(struct perfcntr_tally *tally, u32 index, enum perfcntr_status cause);
void perfcntr_tally_stop_all(struct perfcntr_tally *tally, enum perfcntr_status cause);

#endif
