// SPDX-License-Identifier: GPL-2.0 OR MIT
/* From registers to totals. Every access to the GPU is in this file. */
#include "core.h"

/* A suspending GPU waits from enter to leave, so the work there is bounded. */
#define SLOTS_PER_ENTRY 32
#define READ_ATTEMPTS 4
#define APERTURE_PIPE_SHIFT 12

static u32 reg_read(struct perfcntr_core *core, u32 reg)
{
	return core->hw->ops->read(core->hw, reg);
}

static void reg_write(struct perfcntr_core *core, u32 reg, u32 value)
{
	core->hw->ops->write(core->hw, reg, value);
}

static void interrupt(struct perfcntr_core *core, struct perfcntr_slot *slot,
		      enum perfcntr_ioc_status cause)
{
	if (slot->state == PERFCNTR_SLOT_LIVE) {
		slot->value.gaps++;
		slot->value.last_gap = cause;
		slot->value.status = cause;
		slot->invalidations++;
		slot->ahead = 0;
	}
	slot->state = PERFCNTR_SLOT_PENDING;
	slot->pending_since = ++core->epoch;
}

static void interrupt_all(struct perfcntr_core *core, enum perfcntr_ioc_status cause)
{
	u32 i;

	for (i = 0; i < core->num_used; i++)
		interrupt(core, core->used[i], cause);
}

static bool enter(struct perfcntr_core *core, u64 now)
{
	u32 i, generation = core->power.generation;

	core->hw->ops->enter(core->hw, now, &core->power);
	if (core->power.generation != generation) {
		interrupt_all(core, core->power.cause);
		core->cycles = 0;
	}
	if (!core->power.on)
		for (i = 0; i < core->num_used; i++)
			core->used[i]->value.status = PERFCNTR_IOC_ASLEEP;
	return core->power.on;
}

static void leave(struct perfcntr_core *core)
{
	core->hw->ops->leave(core->hw);
}

/* Notices a change of power without touching a register. */
void perfcntr_core_poll_power(struct perfcntr_core *core, u64 now)
{
	if (enter(core, now))
		leave(core);
}

/*
 * Reading lo is said to latch hi, so lo comes first. That is not relied on: if hi is what it was
 * before lo was read, no carry came in between. So a second try is needed only after a carry.
 */
static inline u64 read_counter(struct perfcntr_core *core, const struct perfcntr_slot_regs *regs,
			       u64 previous)
{
	u32 lo, before, hi = previous >> 32;
	int attempts = READ_ATTEMPTS;

	do {
		before = hi;
		lo = reg_read(core, regs->lo);
		hi = reg_read(core, regs->hi);
	} while (hi != before && --attempts);
	return (u64)hi << 32 | lo;
}

/* Returns what close_aperture() must restore. */
static u32 open_aperture(struct perfcntr_core *core, const struct perfcntr_group_table *group)
{
	u32 saved;

	if (group->access != PERFCNTR_SELECT_APERTURE)
		return 0;
	saved = reg_read(core, core->gen->aperture);
	reg_write(core, core->gen->aperture, group->pipe << APERTURE_PIPE_SHIFT);
	return saved;
}

static void close_aperture(struct perfcntr_core *core, const struct perfcntr_group_table *group,
			   u32 saved)
{
	if (group->access == PERFCNTR_SELECT_APERTURE)
		reg_write(core, core->gen->aperture, saved);
}

static inline u32 read_select(struct perfcntr_core *core, const struct perfcntr_group_table *group,
			      const struct perfcntr_slot_regs *regs)
{
	u32 saved = open_aperture(core, group);
	u32 select = reg_read(core, regs->select);

	close_aperture(core, group, saved);
	return select;
}

static bool select_stolen(struct perfcntr_core *core, const struct perfcntr_slot *slot)
{
	return !slot->unverifiable && read_select(core, slot->group, slot->regs) != slot->countable;
}

/* Returns whether the select reads back. */
static bool write_select(struct perfcntr_core *core, const struct perfcntr_slot *slot)
{
	const struct perfcntr_slot_regs *regs = slot->regs;
	u32 i, saved = open_aperture(core, slot->group);
	bool holds;

	reg_write(core, regs->select, slot->countable);
	for (i = 0; i < ARRAY_SIZE(regs->slice_select) && regs->slice_select[i]; i++)
		reg_write(core, regs->slice_select[i], slot->countable);
	holds = !slot->group->write_only && reg_read(core, regs->select) == slot->countable;
	close_aperture(core, slot->group, saved);
	return holds;
}

/* A rival can get in between a write and its read once, but hardly twice running. */
static void program_from_cpu(struct perfcntr_core *core, struct perfcntr_slot *slot)
{
	bool holds = write_select(core, slot);

	if (!holds && !slot->group->write_only)
		holds = write_select(core, slot);
	slot->unverifiable = !holds;
}

/* A block that does not answer gives junk, or one value for all of its selects. */
static bool block_answers(struct perfcntr_core *core, const struct perfcntr_slot *slot)
{
	const struct perfcntr_group_table *group = slot->group;
	u32 i, select = read_select(core, group, slot->regs);

	if (!perfcntr_table_countable(group, select))
		return false;
	for (i = 0; i < group->num_slots; i++)
		if (read_select(core, group, &group->slots[i]) != select)
			return true;
	return false;
}

/*
 * Whole jobs can run between a write through the ring and this read, so a rival could win every
 * time. So a select counts as unreadable, not stolen, only after two misses running in a block
 * whose other selects do not answer either.
 */
static bool ring_write_holds(struct perfcntr_core *core, struct perfcntr_slot *slot)
{
	bool missed_before = slot->missed;

	slot->missed = select_stolen(core, slot);
	if (slot->missed && missed_before && !block_answers(core, slot))
		slot->unverifiable = true;
	return !slot->missed || slot->unverifiable;
}

static bool cpu_may_write(struct perfcntr_core *core, const struct perfcntr_slot *slot)
{
	if (slot->group->access != PERFCNTR_SELECT_WHEN_IDLE)
		return true;
	/* Bit 0 is the host interface, which this very read keeps busy. */
	return slot->cpu_users && !(reg_read(core, core->gen->status) & ~1U);
}

static void start_counting(struct perfcntr_core *core, struct perfcntr_slot *slot)
{
	if (slot->state == PERFCNTR_SLOT_PENDING) {
		if (!cpu_may_write(core, slot)) {
			/* A sleep or a reset is over by now. A rival's select is still there. */
			if (slot->value.status != PERFCNTR_IOC_STOLEN)
				slot->value.status = PERFCNTR_IOC_PENDING;
			return;
		}
		program_from_cpu(core, slot);
	} else if (!ring_write_holds(core, slot)) {
		interrupt(core, slot, PERFCNTR_IOC_STOLEN);
		slot->value.status = PERFCNTR_IOC_STOLEN;
		return;
	}
	slot->raw = read_counter(core, slot->regs, 0);
	slot->last_lo = slot->raw;
	slot->state = PERFCNTR_SLOT_LIVE;
	slot->value.status = PERFCNTR_IOC_COUNTING;
}

/*
 * A counter that was cleared and has counted past its old value looks innocent. The driver's cycle
 * counter is cleared with it and has run for longer, so it is the one to ask.
 */
static void notice_clearing(struct perfcntr_core *core)
{
	u64 cycles = read_counter(core, &core->gen->groups[0].slots[0], core->cycles);
	u32 i;

	if (cycles < core->cycles) {
		for (i = 0; i < core->num_used; i++) {
			if (core->used[i]->state != PERFCNTR_SLOT_LIVE)
				continue;
			interrupt(core, core->used[i], PERFCNTR_IOC_RESET);
			/* Selects survive this, so a busy GPU need not hold them up. */
			core->used[i]->state = PERFCNTR_SLOT_WRITTEN;
		}
	}
	core->cycles = cycles;
}

static void add_to_total(struct perfcntr_slot *slot, u64 raw)
{
	u64 gained = raw - slot->raw;

	/* Unless the 32-bit steps add up to the 64-bit one, lo lapped itself in one of them. */
	if (slot->ahead + (u32)(raw - slot->last_lo) != gained)
		slot->invalidations++;
	slot->value.total += gained;
	slot->raw = raw;
	slot->last_lo = raw;
	slot->ahead = 0;
}

static void check_batch(struct perfcntr_core *core, struct perfcntr_slot **slots, u32 count)
{
	u64 raw[SLOTS_PER_ENTRY];
	u32 i;

	/* Counters first, close together in time. What vouches for them must come after. */
	for (i = 0; i < count; i++)
		raw[i] = slots[i]->state == PERFCNTR_SLOT_LIVE ?
				 read_counter(core, slots[i]->regs, slots[i]->raw) :
				 0;
	if (!(reg_read(core, core->gen->enable) & 1)) {
		interrupt_all(core, PERFCNTR_IOC_RESET);
		return;
	}
	notice_clearing(core);

	for (i = 0; i < count; i++) {
		struct perfcntr_slot *slot = slots[i];

		if (slot->state == PERFCNTR_SLOT_LIVE) {
			if (raw[i] < slot->raw)
				interrupt(core, slot, PERFCNTR_IOC_RESET);
			else if (select_stolen(core, slot))
				interrupt(core, slot, PERFCNTR_IOC_STOLEN);
			else
				add_to_total(slot, raw[i]);
		}
		if (slot->state != PERFCNTR_SLOT_LIVE)
			start_counting(core, slot);
	}
}

/* Brings totals up to date by full, verified reads, and starts the slots that are pending. */
void perfcntr_core_check(struct perfcntr_core *core, struct perfcntr_slot *const *slots, u32 count,
			 u64 now)
{
	struct perfcntr_slot *batch[SLOTS_PER_ENTRY];
	u64 round = core->round;
	u32 i = 0;

	while (i < count) {
		u32 size = 0;

		for (; i < count && size < SLOTS_PER_ENTRY; i++) {
			struct perfcntr_slot *slot = slots[i];

			if (slot->checked_in == round)
				continue;
			slot->checked_in = round;
			slot->sampled_in = round;
			batch[size++] = slot;
		}
		if (!size || !enter(core, now))
			return;
		check_batch(core, batch, size);
		leave(core);
	}
}

/* Reads only the low halves, into slot->ahead. The next full read confirms or rejects that. */
void perfcntr_core_sample(struct perfcntr_core *core, struct perfcntr_slot *const *slots, u32 count,
			  u64 now)
{
	u32 i = 0;

	while (i < count && enter(core, now)) {
		u32 end = min(count, i + 2 * SLOTS_PER_ENTRY);

		for (; i < end; i++) {
			struct perfcntr_slot *slot = slots[i];
			u32 lo;

			if (slot->state != PERFCNTR_SLOT_LIVE || slot->sampled_in == core->round)
				continue;
			lo = reg_read(core, slot->regs->lo);
			slot->ahead += (u32)(lo - slot->last_lo);
			slot->last_lo = lo;
			slot->sampled_in = core->round;
		}
		leave(core);
	}
}

void perfcntr_core_read(struct perfcntr_core *core, const struct perfcntr_core_claim *claim,
			struct perfcntr_ioc_value *values, u64 now)
{
	u32 i;

	core->round++;
	perfcntr_core_check(core, claim->slots, claim->num_slots, now);
	for (i = 0; i < claim->num_slots; i++)
		values[i] = claim->slots[i]->value;
}
