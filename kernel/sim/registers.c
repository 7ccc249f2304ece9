// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The register file: selects choose what counts, lo latches hi, and power-off clears both. */
#include "sim.h"

#define STATUS_IDLE 0x1
#define STATUS_BUSY 0x00800001

static struct perfcntr_sim *to_sim(struct perfcntr_hw *hw)
{
	return container_of(hw, struct perfcntr_sim, hw);
}

static u64 events(const struct perfcntr_sim *sim, const struct perfcntr_sim_counter *counter)
{
	return perfcntr_workload_count(&sim->workload, counter->group_index, counter->select);
}

void perfcntr_sim_advance(struct perfcntr_sim *sim, u64 now)
{
	if (now <= sim->now)
		return;
	sim->now = now;
	perfcntr_workload_advance(&sim->workload, now - sim->start);
}

/* The counter keeps its value, and goes on from there with the new event. */
void perfcntr_sim_select(struct perfcntr_sim *sim, struct perfcntr_sim_counter *counter, u32 id)
{
	counter->offset += events(sim, counter);
	counter->select = id;
	counter->offset -= events(sim, counter);
}

void perfcntr_sim_clear(struct perfcntr_sim *sim)
{
	u32 i;

	for (i = 0; i < sim->hw.chip->gen->num_slots; i++)
		sim->counters[i].offset = -events(sim, &sim->counters[i]);
}

void perfcntr_sim_power_off(struct perfcntr_sim *sim, enum perfcntr_ioc_status cause)
{
	if (!sim->power.on)
		return;
	sim->power.on = false;
	sim->power.generation++;
	sim->power.cause = cause;
}

void perfcntr_sim_power_on(struct perfcntr_sim *sim)
{
	u32 i;

	if (sim->power.on)
		return;
	for (i = 0; i < sim->hw.chip->gen->num_slots; i++)
		sim->counters[i].select = 0;
	/* As the kernel driver does when it starts the GPU. */
	sim->counters[0].select = sim->hw.chip->gen->always_count;
	perfcntr_sim_clear(sim);
	sim->aperture = 0;
	sim->power.on = true;
}

static struct perfcntr_sim_counter *counter_at(struct perfcntr_sim *sim, u32 reg)
{
	if (reg >= PERFCNTR_SIM_REGISTERS || !sim->counter_at[reg])
		return NULL;
	return &sim->counters[sim->counter_at[reg] - 1];
}

/* Of the counters that share a select offset, the one that the aperture shows. */
static struct perfcntr_sim_counter *in_aperture(const struct perfcntr_sim *sim,
						struct perfcntr_sim_counter *counter)
{
	while (counter && counter->group->access == PERFCNTR_SELECT_APERTURE &&
	       counter->group->pipe != sim->aperture >> 12)
		counter = counter->twin;
	return counter;
}

static u32 read_other(struct perfcntr_sim *sim, struct perfcntr_sim_counter *counter, u32 reg)
{
	const struct perfcntr_generation *gen = sim->hw.chip->gen;

	counter = in_aperture(sim, counter);
	if (counter) {
		sim->violations += counter->group->write_only;
		return counter->mute ? counter->mute_reading : counter->select;
	}
	if (reg == gen->enable)
		return 1;
	if (reg == gen->status)
		return sim->busy ? STATUS_BUSY : STATUS_IDLE;
	if (reg != gen->aperture)
		sim->violations++;
	return sim->aperture;
}

static u32 sim_read(struct perfcntr_hw *hw, u32 reg)
{
	struct perfcntr_sim *sim = to_sim(hw);
	struct perfcntr_sim_counter *counter = counter_at(sim, reg);
	u64 value;

	sim->reads++;
	sim->violations += !sim->power.on;
	if (counter && reg == counter->regs->hi)
		return sim->latch ? counter->latched_hi :
				    (counter->offset + events(sim, counter)) >> 32;
	if (!counter || reg != counter->regs->lo)
		return read_other(sim, counter, reg);

	value = counter->offset + events(sim, counter);
	counter->latched_hi = value >> 32;
	counter->offset += sim->creep;
	return value;
}

static void sim_write(struct perfcntr_hw *hw, u32 reg, u32 value)
{
	struct perfcntr_sim *sim = to_sim(hw);
	struct perfcntr_sim_counter *counter = in_aperture(sim, counter_at(sim, reg));

	sim->violations += !sim->power.on;
	if (reg && reg == hw->chip->gen->aperture) {
		sim->aperture = value;
		return;
	}
	if (!counter || counter->reserved || reg == counter->regs->lo || reg == counter->regs->hi ||
	    (sim->busy && counter->group->access == PERFCNTR_SELECT_WHEN_IDLE))
		sim->violations++;
	else if (reg == counter->regs->select)
		perfcntr_sim_select(sim, counter, value);
}

static void sim_enter(struct perfcntr_hw *hw, u64 now, struct perfcntr_power *power)
{
	perfcntr_sim_advance(to_sim(hw), now);
	*power = to_sim(hw)->power;
}

/* The driver expects to find the aperture as it left it. */
static void sim_leave(struct perfcntr_hw *hw)
{
	to_sim(hw)->violations += to_sim(hw)->aperture != 0;
}

const struct perfcntr_hw_ops perfcntr_sim_ops = {
	.enter = sim_enter,
	.leave = sim_leave,
	.read = sim_read,
	.write = sim_write,
};

static void add_counter(struct perfcntr_sim *sim, u32 group_index, u32 slot)
{
	const struct perfcntr_group_table *group = &sim->hw.chip->gen->groups[group_index];
	const struct perfcntr_slot_regs *regs = &group->slots[slot];
	u32 i, index = group->first_slot + slot;

	sim->counters[index] = (struct perfcntr_sim_counter){
		.group = group,
		.regs = regs,
		.twin = counter_at(sim, regs->select),
		.group_index = group_index,
		.reserved = group->reserved & BIT(slot),
	};
	sim->counter_at[regs->select] = index + 1;
	sim->counter_at[regs->lo] = index + 1;
	sim->counter_at[regs->hi] = index + 1;
	for (i = 0; i < ARRAY_SIZE(regs->slice_select) && regs->slice_select[i]; i++)
		sim->counter_at[regs->slice_select[i]] = index + 1;
}

int perfcntr_sim_init(struct perfcntr_sim *sim, const struct perfcntr_chip *chip,
		      const char *workload, u64 seed, u64 now)
{
	u32 group, slot;

	if (chip->gen->last_register >= PERFCNTR_SIM_REGISTERS ||
	    perfcntr_workload_init(&sim->workload, chip, workload, seed))
		return -EINVAL;

	sim->hw.ops = &perfcntr_sim_ops;
	sim->hw.chip = chip;
	sim->start = now;
	sim->now = now;
	sim->latch = true;
	for (group = 0; group < chip->gen->num_groups; group++)
		for (slot = 0; slot < chip->gen->groups[group].num_slots; slot++)
			add_counter(sim, group, slot);
	perfcntr_sim_power_on(sim);
	return 0;
}
