// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What can happen to a GPU behind a profiler's back, on command. */
#include "sim.h"

enum {
	COUNT,
	STEAL,
	MUTE,
	CREEP,
	LATCH,
	RESET,
	ZERO,
	SLEEP,
	WAKE,
	BUSY,
	IDLE
};

static const struct {
	const char *name;
	bool takes_group;
	int num_numbers;
} kinds[] = {
	[COUNT] = { "count", true, 2 },	 [STEAL] = { "steal", true, 2 },
	[CREEP] = { "creep", false, 1 }, [LATCH] = { "latch", false, 1 },
	[RESET] = { "reset", false, 0 }, [ZERO] = { "zero", false, 0 },
	[SLEEP] = { "sleep", false, 0 }, [WAKE] = { "wake", false, 0 },
	[BUSY] = { "busy", false, 0 },	 [IDLE] = { "idle", false, 0 },
	[MUTE] = { "mute", true, 1 },
};

/* Returns "" at the end. */
static const char *next_word(char **rest)
{
	const char *word;

	do
		word = strsep(rest, " :\n");
	while (word && !*word);
	return word ? word : "";
}

int perfcntr_sim_parse_fault(const struct perfcntr_sim *sim, const char *text,
			     struct perfcntr_sim_fault *fault)
{
	char copy[80], *rest = copy;
	const char *name;
	int i;

	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return -EINVAL;
	memset(fault, 0, sizeof(*fault));
	name = next_word(&rest);
	while (strcmp(name, kinds[fault->kind].name) != 0)
		if (++fault->kind == ARRAY_SIZE(kinds))
			return -EINVAL;

	if (kinds[fault->kind].takes_group) {
		fault->group = perfcntr_table_group(sim->hw.chip->gen, next_word(&rest));
		if (!fault->group)
			return -EINVAL;
	}
	for (i = 0; i < kinds[fault->kind].num_numbers; i++)
		if (kstrtou64(next_word(&rest), 0, &fault->numbers[i]))
			return -EINVAL;
	if (fault->group && fault->kind == STEAL && fault->numbers[0] >= fault->group->num_slots)
		return -EINVAL;
	return *next_word(&rest) ? -EINVAL : 0;
}

static void count(struct perfcntr_sim *sim, const struct perfcntr_group_table *group, u64 id,
		  u64 events)
{
	u32 i;

	for (i = group->first_slot; i < group->first_slot + group->num_slots; i++)
		if (sim->counters[i].select == id)
			sim->counters[i].offset += events;
}

static void mute(struct perfcntr_sim *sim, const struct perfcntr_group_table *group, u32 reading)
{
	u32 i;

	for (i = group->first_slot; i < group->first_slot + group->num_slots; i++) {
		sim->counters[i].mute = true;
		sim->counters[i].mute_reading = reading;
	}
}

void perfcntr_sim_inject(struct perfcntr_sim *sim, const struct perfcntr_sim_fault *fault, u64 now)
{
	const u64 *numbers = fault->numbers;

	perfcntr_sim_advance(sim, now);
	switch (fault->kind) {
	case COUNT:
		count(sim, fault->group, numbers[0], numbers[1]);
		break;
	case STEAL:
		perfcntr_sim_select(sim, &sim->counters[fault->group->first_slot + numbers[0]],
				    numbers[1]);
		break;
	case MUTE:
		mute(sim, fault->group, numbers[0]);
		break;
	case CREEP:
		sim->creep = numbers[0];
		break;
	case LATCH:
		sim->latch = numbers[0];
		break;
	case RESET:
		perfcntr_sim_power_off(sim, PERFCNTR_IOC_RESET);
		perfcntr_sim_power_on(sim);
		break;
	case ZERO:
		perfcntr_sim_clear(sim);
		break;
	case SLEEP:
		perfcntr_sim_power_off(sim, PERFCNTR_IOC_ASLEEP);
		break;
	case WAKE:
		perfcntr_sim_power_on(sim);
		break;
	default:
		sim->busy = fault->kind == BUSY;
	}
}
