/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A simulated GPU. It knows only reads and writes of registers, like the real one. */
#ifndef PERFCNTR_SIM_H
#define PERFCNTR_SIM_H

#include "../core/core.h"
#include "workload.h"

#define PERFCNTR_SIM_REGISTERS 0x10000

struct perfcntr_sim_counter {
	const struct perfcntr_group_table *group;
	const struct perfcntr_slot_regs *regs;
	struct perfcntr_sim_counter *twin; /* has the same select offset, in the other pipe */
	u64 offset; /* the counter's value, less the workload's count of what is selected */
	u32 group_index;
	u32 select;
	u32 latched_hi;
	u32 mute_reading;
	bool mute; /* its select takes writes, but reads as mute_reading */
	bool reserved;
};

struct perfcntr_sim {
	struct perfcntr_hw hw;
	struct perfcntr_workload workload;
	struct perfcntr_power power;
	u64 start;
	u64 now;
	u64 creep;
	u64 reads;
	u64 violations; /* accesses that could harm a real GPU */
	u32 aperture;
	bool latch;
	bool busy;
	struct perfcntr_sim_counter counters[PERFCNTR_MAX_SLOTS];
	u16 counter_at[PERFCNTR_SIM_REGISTERS]; /* index + 1 of the counter that owns a register */
};

extern const struct perfcntr_hw_ops perfcntr_sim_ops;

/* @sim starts as zeros. Returns 0, or -EINVAL for an unknown workload. */
int perfcntr_sim_init(struct perfcntr_sim *sim, const struct perfcntr_chip *chip,
		      const char *workload, u64 seed, u64 now);
void perfcntr_sim_advance(struct perfcntr_sim *sim, u64 now);
void perfcntr_sim_select(struct perfcntr_sim *sim, struct perfcntr_sim_counter *counter, u32 id);
void perfcntr_sim_clear(struct perfcntr_sim *sim);
void perfcntr_sim_power_off(struct perfcntr_sim *sim, enum perfcntr_ioc_status cause);
void perfcntr_sim_power_on(struct perfcntr_sim *sim);

struct perfcntr_sim_fault {
	u32 kind;
	const struct perfcntr_group_table *group;
	u64 numbers[2];
};

/* Returns 0, or -EINVAL. The faults are listed in docs/kernel-interface.md. */
int perfcntr_sim_parse_fault(const struct perfcntr_sim *sim, const char *text,
			     struct perfcntr_sim_fault *fault);
void perfcntr_sim_inject(struct perfcntr_sim *sim, const struct perfcntr_sim_fault *fault, u64 now);

#endif
