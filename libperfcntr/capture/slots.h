/* SPDX-License-Identifier: MIT */
/* The device for brackets. It reads nothing: it chooses their slots, and reserves those if it can. */
#ifndef PERFCNTR_CAPTURE_SLOTS_H
#define PERFCNTR_CAPTURE_SLOTS_H

#include "backend/backend.h"
#include "plan/plan.h"
#include "protocol.h"

/* How many usable slots lie below this one. */
static inline u32 slot_rank(const struct perfcntr_group_table *group, u32 slot)
{
	return slot - __builtin_popcount(group->reserved & ((1ULL << slot) - 1));
}

/* @path is a render node of msm, or NULL to search. It needs no privilege. */
int perfcntr_slots_open(const char *path, struct perfcntr_device **device);
bool perfcntr_slots_is_device(const struct perfcntr_device *device);

/* Whether the kernel programs the selects, so that a run cannot change its pass. */
bool perfcntr_slots_are_fixed(const struct perfcntr_device *device);

/*
 * Gives slots to the passes of @setup, which are the plan's from @first_pass, and reserves them
 * where the system allows it. @inputs receives the plan's input for each counter of @setup.
 */
int perfcntr_slots_assign(const struct perfcntr_plan *plan, unsigned int first_pass,
			  struct capture_setup *setup, size_t *inputs);
void perfcntr_slots_release(struct perfcntr_device *device);

/* Call it every few milliseconds. Submits before the time that it returns may have lacked selects. */
u64 perfcntr_slots_watch(struct perfcntr_device *device);

#endif
