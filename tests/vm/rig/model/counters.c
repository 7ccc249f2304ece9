// SPDX-License-Identifier: MIT
/* The counters: each tick of one clock adds a weight that tells the group and the countable. */
#include <string.h>

#include "model.h"

#define TICK_NS 10000
#define TOP_WEIGHT 5000
#define WEIGHTS_PER_GROUP 160
#define MAX_ID 255

static struct slot slots[GROUP_COUNT * MAX_SLOTS];
static struct slot *slots_end = slots;
static uint64_t host_ticks;
static bool enabled;

void counters_init(void)
{
	const struct group *groups = groups_of(model.generation);

	for (unsigned int number = 0; number < GROUP_COUNT; number++)
		for (unsigned int i = 0; i < groups[number].slots; i++)
			*slots_end++ = (struct slot){ &groups[number], number, .index = i };
	host_ticks = host_ns() / TICK_NS;
}

uint32_t select_offset(const struct slot *slot)
{
	return slot->group->select + slot->index;
}

static uint32_t counter_offset(const struct slot *slot)
{
	return slot->group->counter + 2 * slot->index;
}

static bool on_pipe(const struct slot *slot, enum pipe pipe)
{
	return !slot->group->pipe || slot->group->pipe & pipe;
}

/* Returns where the slot keeps what is written to @offset, or NULL if that is not its register. */
static uint32_t *select_at(struct slot *slot, uint32_t offset)
{
	const uint32_t *slices = slot->group->slice_selects;

	for (int i = 0; i < MAX_SLICE_SELECTS && slices[i]; i++)
		if (slices[i] + slot->index == offset)
			return &slot->slice_selects[i];
	return select_offset(slot) == offset ? &slot->select : NULL;
}

struct slot *slot_by_name(const char *group, uint64_t index)
{
	for (struct slot *slot = slots; slot < slots_end; slot++)
		if (slot->index == index && !strcmp(group_names[slot->group_number], group))
			return slot;
	return NULL;
}

struct slot *slot_by_counter(uint32_t lo_offset)
{
	for (struct slot *slot = slots; slot < slots_end; slot++)
		if (counter_offset(slot) == lo_offset)
			return slot;
	return NULL;
}

struct slot *slot_by_select(uint32_t offset)
{
	for (struct slot *slot = slots; slot < slots_end; slot++)
		if (select_at(slot, offset))
			return slot;
	return NULL;
}

static uint64_t weight(const struct slot *slot)
{
	if (slot->select > MAX_ID)
		return 0;
	for (int i = 0; i < MAX_SLICE_SELECTS && slot->group->slice_selects[i]; i++)
		if (slot->slice_selects[i] != slot->select)
			return 0;
	return TOP_WEIGHT - WEIGHTS_PER_GROUP * slot->group_number - slot->select;
}

void counters_tick(uint64_t ticks)
{
	model.ticks += ticks;
	if (!enabled)
		return;
	for (struct slot *slot = slots; slot < slots_end; slot++)
		slot->count += ticks * weight(slot);
}

/* Counts the time since the last call. Call it before anything changes what is counted. */
void counters_catch_up(void)
{
	uint64_t now = host_ns() / TICK_NS;

	if (!model.frozen && now != host_ticks)
		counters_tick(now - host_ticks);
	host_ticks = now;
}

void counters_show(void)
{
	counters_catch_up();
	for (struct slot *slot = slots; slot < slots_end; slot++) {
		slot->shown = slot->count;
		model.gpu[counter_offset(slot)] = (uint32_t)slot->shown;
	}
}

void counters_latch(const struct slot *slot)
{
	model.gpu[counter_offset(slot) + 1] = slot->shown >> 32;
}

uint32_t counters_selected(uint32_t offset, enum pipe pipe)
{
	for (struct slot *slot = slots; slot < slots_end; slot++)
		if (select_at(slot, offset) && on_pipe(slot, pipe))
			return *select_at(slot, offset);
	return 0;
}

/* Makes a select register read as the slot that the CPU's aperture leads to, or as 0. */
static void show_select(uint32_t offset)
{
	model.gpu[offset] = counters_selected(offset, gpu_aperture());
}

void counters_aperture_moved(void)
{
	for (struct slot *slot = slots; slot < slots_end; slot++)
		if (slot->group->pipe)
			show_select(select_offset(slot));
}

void counters_select(uint32_t offset, enum pipe pipe, uint32_t id)
{
	counters_catch_up();
	for (struct slot *slot = slots; slot < slots_end; slot++)
		if (select_at(slot, offset) && on_pipe(slot, pipe))
			*select_at(slot, offset) = id;
	show_select(offset);
}

void counters_set_enabled(bool on)
{
	counters_catch_up();
	enabled = on;
}

void counters_zero(void)
{
	counters_catch_up();
	for (struct slot *slot = slots; slot < slots_end; slot++)
		slot->count = 0;
}

void counters_reset(void)
{
	counters_zero();
	for (struct slot *slot = slots; slot < slots_end; slot++) {
		slot->select = 0;
		memset(slot->slice_selects, 0, sizeof(slot->slice_selects));
	}
	enabled = false;
}
