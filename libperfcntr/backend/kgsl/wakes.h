/* SPDX-License-Identifier: MIT */
/*
 * KGSL clears the bus counters whenever it starts the GPU, which it stops after some 80 ms with no
 * job and no read. The values cannot show that: they may have passed their old ones since.
 */
#ifndef PERFCNTR_KGSL_WAKES_H
#define PERFCNTR_KGSL_WAKES_H

#include "base/internal.h"

#define KGSL_SYSFS "/sys/class/kgsl/kgsl-3d0/"

struct kgsl_wakes {
	bool in_sysfs;
	u64 last_read_ns;
	u32 pauses; /* between reads, long enough for the GPU to have stopped */
};

void perfcntr_kgsl_wakes_init(struct kgsl_wakes *wakes);

/* To be called after each read of the counters, with the time before it. */
void perfcntr_kgsl_wakes_note_read(struct kgsl_wakes *wakes, u64 began_ns);

/* Return: a number that changes whenever the GPU was started, or may have been. */
s64 perfcntr_kgsl_wakes(const struct kgsl_wakes *wakes);

#endif
