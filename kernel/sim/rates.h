/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The shape of the tables that gen_rates.py makes from workload.json. */
#ifndef PERFCNTR_SIM_RATES_H
#define PERFCNTR_SIM_RATES_H

#include "workload.h"

/* The "kinds" of workload.json. */
enum perfcntr_work_kind {
	PERFCNTR_WORK_IDLE,
	PERFCNTR_WORK_DESKTOP,
	PERFCNTR_WORK_GEOMETRY,
	PERFCNTR_WORK_ALU,
	PERFCNTR_WORK_TEXTURE,
	PERFCNTR_WORK_COMPUTE,
	PERFCNTR_WORK_TUNED,
	PERFCNTR_NUM_WORK_KINDS,
};

struct perfcntr_rates {
	u64 per_ns[PERFCNTR_NUM_WORK_KINDS]; /* events, with 32 bits after the point */
	bool per_sp; /* to be multiplied by the number of SPs */
};

/* These stand for the core clock and the 19.2 MHz timer, which no binary fraction gives exactly. */
#define PERFCNTR_CLOCK_ROW 0
#define PERFCNTR_TIMER_ROW 1

extern const struct perfcntr_rates perfcntr_rates[];
extern const u16 *const perfcntr_rate_rows[]; /* by generation number, then by counter */

#endif
