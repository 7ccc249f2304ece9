// SPDX-License-Identifier: MIT
#include "backend/backend.h"
#include "wakes.h"

#define SURELY_AWAKE_NS (50 * NSEC_PER_MSEC)

/* Despite its name, it counts every start. Return: -1 if it cannot be read. */
static s64 reset_count(void)
{
	FILE *file = fopen(KGSL_SYSFS "reset_count", "re");
	u32 count;
	bool found;

	if (!file)
		return -1;
	found = fscanf(file, "%u", &count) == 1;
	fclose(file);
	return found ? (s64)count : -1;
}

void perfcntr_kgsl_wakes_init(struct kgsl_wakes *wakes)
{
	*wakes = (struct kgsl_wakes){ .in_sysfs = reset_count() >= 0 };
}

void perfcntr_kgsl_wakes_note_read(struct kgsl_wakes *wakes, u64 began_ns)
{
	if (perfcntr_boottime() - READ_ONCE(wakes->last_read_ns) > SURELY_AWAKE_NS)
		__atomic_fetch_add(&wakes->pauses, 1, __ATOMIC_SEQ_CST);
	__atomic_store_n(&wakes->last_read_ns, began_ns, __ATOMIC_SEQ_CST);
}

s64 perfcntr_kgsl_wakes(const struct kgsl_wakes *wakes)
{
	s64 count = wakes->in_sysfs ? reset_count() : -1;

	/* Negative, so that a guess never equals a count. */
	return count >= 0 ? count : -1 - (s64)__atomic_load_n(&wakes->pauses, __ATOMIC_SEQ_CST);
}
