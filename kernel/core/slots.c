// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Who has which slot. */
#include "core.h"

void perfcntr_core_init(struct perfcntr_core *core, struct perfcntr_hw *hw)
{
	memset(core, 0, sizeof(*core));
	core->hw = hw;
	core->gen = hw->chip->gen;
	core->tick_ns = PERFCNTR_TICK_NS;
}

/* The slot that already counts @countable, else the highest free one: Mesa works up from 0. */
static int find_slot(const struct perfcntr_core *core, const struct perfcntr_group_table *group,
		     u32 countable)
{
	int found = -EBUSY;
	u32 i;

	for (i = 0; i < group->num_slots; i++) {
		const struct perfcntr_slot *slot = &core->slots[group->first_slot + i];

		if (slot->users && slot->countable == countable)
			return i;
		if (!slot->users && !(group->reserved & BIT(i)))
			found = i;
	}
	return found;
}

static int add_counter(struct perfcntr_core *core, struct perfcntr_core_claim *claim,
		       struct perfcntr_ioc_counter *counter)
{
	const struct perfcntr_group_table *group;
	struct perfcntr_slot *slot;
	int index;

	if (counter->pad)
		return -EINVAL;
	if (counter->group >= core->gen->num_groups)
		return -ENOENT;
	group = &core->gen->groups[array_index_nospec(counter->group, core->gen->num_groups)];
	if (!perfcntr_table_countable(group, counter->countable))
		return -ENOENT;
	index = find_slot(core, group, counter->countable);
	if (index < 0)
		return index;

	slot = &core->slots[group->first_slot + index];
	if (!slot->users) {
		*slot = (struct perfcntr_slot){
			.value.status = PERFCNTR_IOC_PENDING,
			.pending_since = ++core->epoch,
			.group = group,
			.regs = &group->slots[index],
			.state = PERFCNTR_SLOT_PENDING,
			.countable = counter->countable,
			.unverifiable = group->write_only,
		};
		core->used[core->num_used++] = slot;
	}
	slot->users++;
	slot->cpu_users += !claim->ring;
	claim->slots[claim->num_slots++] = slot;
	counter->slot = index;
	return 0;
}

/* Nothing is written to the GPU until the whole batch has its slots. */
int perfcntr_core_claim(struct perfcntr_core *core, struct perfcntr_core_claim *claim,
			struct perfcntr_ioc_counter *counters, u32 count, u32 *failed, u64 now)
{
	u32 i;

	if (!count || count > PERFCNTR_IOC_MAX_COUNTERS)
		return -EINVAL;
	if (!core->num_used)
		core->next_tick = now;

	claim->num_slots = 0;
	for (i = 0; i < count; i++) {
		int err = add_counter(core, claim, &counters[i]);

		if (err) {
			*failed = i;
			perfcntr_core_release(core, claim);
			return err;
		}
	}
	core->round++;
	perfcntr_core_check(core, claim->slots, claim->num_slots, now);
	return 0;
}

static void free_slot(struct perfcntr_core *core, struct perfcntr_slot *slot)
{
	u32 i = 0;

	while (core->used[i] != slot)
		i++;
	core->used[i] = core->used[--core->num_used];
	slot->state = PERFCNTR_SLOT_FREE;
}

/* Touches no register: no select value means "off". The claim's stream must have ended. */
void perfcntr_core_release(struct perfcntr_core *core, struct perfcntr_core_claim *claim)
{
	while (claim->num_slots) {
		struct perfcntr_slot *slot = claim->slots[--claim->num_slots];

		slot->cpu_users -= !claim->ring;
		if (!--slot->users)
			free_slot(core, slot);
	}
}

/* Fills in all but the holders. Returns the slot's index in the core. */
int perfcntr_core_describe_slot(const struct perfcntr_core *core, struct perfcntr_ioc_slot *info)
{
	const struct perfcntr_group_table *group;
	const struct perfcntr_slot *slot;
	u32 index;

	if (info->group >= core->gen->num_groups)
		return -ENOENT;
	group = &core->gen->groups[array_index_nospec(info->group, core->gen->num_groups)];
	if (info->slot >= group->num_slots)
		return -ENOENT;
	index = array_index_nospec(info->slot, group->num_slots);
	slot = &core->slots[group->first_slot + index];

	*info = (struct perfcntr_ioc_slot){
		.group = info->group,
		.slot = index,
		.select = group->slots[index].select,
		.lo = group->slots[index].lo,
		.hi = group->slots[index].hi,
		.countable = slot->users ? slot->countable : 0,
		.num_holders = slot->users,
	};
	if (group->reserved & BIT(index))
		info->flags |= PERFCNTR_IOC_SLOT_RESERVED;
	if (slot->state == PERFCNTR_SLOT_LIVE)
		info->flags |= PERFCNTR_IOC_SLOT_LIVE;
	if (slot->users && slot->unverifiable)
		info->flags |= PERFCNTR_IOC_SLOT_UNVERIFIABLE;
	return group->first_slot + index;
}

static bool awaits_ring(const struct perfcntr_slot *slot)
{
	return slot->state == PERFCNTR_SLOT_PENDING &&
	       slot->group->access == PERFCNTR_SELECT_WHEN_IDLE;
}

/* @writes has room for one for each of the claim's slots. Returns how many there are. */
u32 perfcntr_core_get_pending(struct perfcntr_core *core, const struct perfcntr_core_claim *claim,
			      struct perfcntr_ioc_write *writes, u64 *token, u64 now)
{
	u32 i, count = 0;

	perfcntr_core_poll_power(core, now);
	for (i = 0; i < claim->num_slots; i++) {
		const struct perfcntr_slot *slot = claim->slots[i];

		if (awaits_ring(slot))
			writes[count++] = (struct perfcntr_ioc_write){
				.reg = slot->regs->select,
				.value = slot->countable,
				.pipe = slot->group->pipe,
			};
	}
	*token = core->epoch;
	return count;
}

/* A slot that was reset or stolen since @token was given out stays pending. */
void perfcntr_core_commit(struct perfcntr_core *core, const struct perfcntr_core_claim *claim,
			  u64 token, u64 now)
{
	u32 i;

	perfcntr_core_poll_power(core, now);
	for (i = 0; i < claim->num_slots; i++) {
		struct perfcntr_slot *slot = claim->slots[i];

		if (awaits_ring(slot) && slot->pending_since <= token)
			slot->state = PERFCNTR_SLOT_WRITTEN;
	}
	core->round++;
	perfcntr_core_check(core, claim->slots, claim->num_slots, now);
}
