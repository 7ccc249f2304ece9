// SPDX-License-Identifier: MIT
#include "backend/drm/drm.h"
#include "backend/msm/abi.h"
#include "backend/node.h"
#include "slots.h"

struct slots {
	struct perfcntr_device base;
	struct perfcntr_drm drm;
	/* Holds our slots against other tools: the module, or on a8xx msm's stream. May be NULL. */
	struct perfcntr_device *keeper;
	struct perfcntr_counters *kept; /* what it holds, during a run */
	char *refusal; /* why an a8xx has no keeper, until a run has said so */
	bool can_reserve; /* with the ioctl of Linux 7.2 */
	u32 room[PERFCNTR_MAX_GROUPS]; /* usable slots, from the lowest, that no stream has */
	uint64_t suspends;
	u64 trusted_ns;
};

static struct slots *slots_of(const struct perfcntr_device *device)
{
	return container_of(device, struct slots, base);
}

bool perfcntr_slots_are_fixed(const struct perfcntr_device *device)
{
	return device->chip->gen->number >= 8;
}

/* Replaces our reservation. After -E2BIG, @counts say what could be had. */
static int reserve(struct slots *slots, u32 *counts)
{
	const struct perfcntr_generation *gen = slots->base.chip->gen;
	struct msm_config_group groups[PERFCNTR_MAX_GROUPS] = { 0 }, *group = groups;
	struct msm_config config = { .flags = MSM_CONFIG_UPDATE, .group_stride = sizeof(*groups) };
	int err;

	for (u32 g = 0; g < gen->num_groups; g++) {
		if (!counts[g])
			continue;
		snprintf(group->name, sizeof(group->name), "%s", gen->groups[g].name);
		group++->num_countables = counts[g];
	}
	config.num_groups = group - groups;
	config.groups_ptr = (uintptr_t)groups;
	err = perfcntr_ioctl(slots->drm.fd, MSM_IOCTL_PERFCNTR_CONFIG, &config);
	group = groups;
	for (u32 g = 0; g < gen->num_groups; g++)
		if (counts[g])
			counts[g] = group++->num_countables;
	return err;
}

static int unreserve(struct slots *slots)
{
	struct msm_config nothing = { 0 };

	return perfcntr_ioctl(slots->drm.fd, MSM_IOCTL_PERFCNTR_CONFIG, &nothing);
}

static void survey_room(struct slots *slots)
{
	const struct perfcntr_generation *gen = slots->base.chip->gen;

	for (u32 g = 0; g < gen->num_groups; g++)
		slots->room[g] = slot_rank(&gen->groups[g], gen->groups[g].num_slots);
	if (slots->can_reserve && !reserve(slots, slots->room))
		unreserve(slots);
}

/* They follow the kernel's own, and Turnip may write their selects at any time. */
static bool is_autotuners(const struct perfcntr_generation *gen, u32 group, u32 slot)
{
	return (gen->number == 6 || gen->number == 7) && !group && slot && slot <= AUTOTUNER_SLOTS;
}

static int describe_slot(struct perfcntr_device *device, u32 group, u32 slot,
			 struct perfcntr_slot_info *info)
{
	const struct perfcntr_generation *gen = device->chip->gen;
	struct slots *slots = slots_of(device);
	const char *holder = NULL;
	int err = 0;

	info->size = sizeof(*info);
	if (slots->keeper)
		err = perfcntr_device_describe_slot(slots->keeper, group, slot, info);
	/* A bracket writes selects whenever it runs, so it shares no slot. */
	info->counter = -1;
	if (is_autotuners(gen, group, slot))
		holder = "Turnip's autotuner";
	else if (!info->reserved && slot_rank(&gen->groups[group], slot) >= slots->room[group])
		holder = "another program's counter stream";
	if (holder)
		snprintf(info->holders, sizeof(info->holders), "%s", holder);
	info->used |= !!holder;
	return err;
}

static int refuse_claim(struct perfcntr_counters *counters, u32 *failed)
{
	return perfcntr_fail(EOPNOTSUPP, "this device counts only inside a program's submits");
}

void perfcntr_slots_release(struct perfcntr_device *device)
{
	struct slots *slots = slots_of(device);

	perfcntr_counters_free(slots->kept);
	slots->kept = NULL;
	if (slots->can_reserve)
		unreserve(slots);
}

static void close_slots(struct perfcntr_device *device)
{
	struct slots *slots = slots_of(device);

	perfcntr_counters_free(slots->kept);
	perfcntr_device_close(slots->keeper);
	perfcntr_drm_close(&slots->drm);
	free(slots->refusal);
	free(slots);
}

static const struct perfcntr_backend brackets_backend = {
	.name = "brackets",
	.close = close_slots,
	.describe_slot = describe_slot,
	.claim = refuse_claim,
};

bool perfcntr_slots_is_device(const struct perfcntr_device *device)
{
	return device->backend == &brackets_backend;
}

static void find_keeper(struct slots *slots)
{
	bool fixed = perfcntr_slots_are_fixed(&slots->base);

	if (perfcntr_device_open(slots->drm.path, NULL, &slots->keeper)) {
		slots->keeper = NULL;
		if (fixed)
			slots->refusal = strdup(perfcntr_last_error());
	} else if (strcmp(slots->keeper->backend->name, fixed ? "msm" : "module") != 0) {
		perfcntr_device_close(slots->keeper);
		slots->keeper = NULL;
	}
	slots->can_reserve = !fixed && !unreserve(slots);
}

int perfcntr_slots_open(const char *path, struct perfcntr_device **device)
{
	struct slots *slots = perfcntr_alloc(1, sizeof(*slots));
	int err = slots ? perfcntr_drm_open(&slots->drm, path) : -ENOMEM;

	if (!err)
		err = perfcntr_node_set_chip(&slots->base, slots->drm.path, slots->drm.chip_id);
	if (err) {
		if (slots)
			close_slots(&slots->base);
		return err;
	}
	slots->base.backend = &brackets_backend;
	slots->base.max_freq_hz = slots->drm.max_freq_hz;
	slots->base.capabilities = PERFCNTR_CAN_SHARE;
	pthread_mutex_init(&slots->base.lock, NULL);
	find_keeper(slots);
	survey_room(slots);
	*device = &slots->base;
	return 0;
}

static int keep_pass(struct slots *slots, const struct perfcntr_pass *pass)
{
	struct perfcntr_reading readings[PERFCNTR_IOC_MAX_COUNTERS];
	const char *names[PERFCNTR_IOC_MAX_COUNTERS];
	int err;

	for (size_t i = 0; i < pass->count; i++)
		names[i] = pass->counters[i].name;
	err = perfcntr_counters_new(slots->keeper, names, pass->count, &slots->kept);
	/* A stream has its selects once it gives a record. */
	if (!err)
		err = perfcntr_counters_read(slots->kept, readings, NULL);
	return err ? err :
		     perfcntr_drm_get_param(&slots->drm, MSM_PARAM_SUSPENDS, &slots->suspends);
}

/* The slot in which the keeper counts this, or else the lowest that is free and not in @taken. */
static int find_slot(struct slots *slots, u32 group, int counter, u32 taken)
{
	struct perfcntr_device *device = slots->kept ? slots->keeper : &slots->base;
	const struct perfcntr_group_table *table = &slots->base.chip->gen->groups[group];

	for (u32 slot = 0; slot < table->num_slots; slot++) {
		struct perfcntr_slot_info info = { .size = sizeof(info) };
		int err = perfcntr_device_describe_slot(device, group, slot, &info);

		if (err)
			return err;
		if (!info.reserved && (slots->kept ? info.used && info.counter == counter :
						     !info.used && !(taken & BIT(slot))))
			return (int)slot;
	}
	return perfcntr_fail(EBUSY, "another program has taken slots of group %s", table->name);
}

/* Keeps each pass in the order of its registers, in which neighbours can share a packet. */
static void insert(struct capture_setup *setup, size_t *inputs, struct capture_counter counter,
		   size_t input)
{
	struct capture_counter *counters = setup->counters;
	u32 i = setup->num_counters++;

	for (; i && counters[i - 1].pass == counter.pass && counters[i - 1].lo > counter.lo; i--) {
		counters[i] = counters[i - 1];
		inputs[i] = inputs[i - 1];
	}
	counters[i] = counter;
	inputs[i] = input;
}

static int assign_pass(struct slots *slots, const struct perfcntr_pass *pass, u16 number,
		       struct capture_setup *setup, size_t *inputs, u32 *wanted)
{
	const struct perfcntr_chip *chip = slots->base.chip;
	u32 taken[PERFCNTR_MAX_GROUPS] = { 0 };

	for (size_t i = 0; i < pass->count; i++) {
		struct perfcntr_counter_info info = { .size = sizeof(info) };
		int counter = perfcntr_chip_match_counter(chip, pass->counters[i].name), slot;
		const struct perfcntr_group_table *group;
		struct capture_counter entry;

		perfcntr_chip_describe_counter(chip, counter, &info);
		group = &chip->gen->groups[info.group];
		slot = find_slot(slots, info.group, counter, taken[info.group]);
		if (slot < 0)
			return slot;
		taken[info.group] |= BIT(slot);
		wanted[info.group] = max(wanted[info.group], slot_rank(group, slot) + 1);
		entry = (struct capture_counter){ number, group->slots[slot].select, info.id,
						  group->slots[slot].lo, group->pipe };
		/* msm protects them, and any access would be a fault. */
		if (perfcntr_slots_are_fixed(&slots->base))
			entry.select = 0;
		if (setup->row_scope == CAPTURE_PASSES)
			entry = (struct capture_counter){ CAPTURE_BY_DRIVER, .countable = counter };
		insert(setup, inputs, entry, pass->counters[i].input);
	}
	return 0;
}

int perfcntr_slots_assign(const struct perfcntr_plan *plan, unsigned int first_pass,
			  struct capture_setup *setup, size_t *inputs)
{
	const struct perfcntr_pass *passes = &plan->passes[first_pass];
	struct slots *slots = slots_of(plan->device);
	u32 wanted[PERFCNTR_MAX_GROUPS] = { 0 };
	int err = 0;

	setup->generation = slots->base.chip->gen->number;
	if (slots->refusal)
		perfcntr_note("times only: on an %s only the kernel can select counters: %s",
			      slots->base.chip->gen->name, slots->refusal);
	free(slots->refusal);
	slots->refusal = NULL;
	if (perfcntr_slots_are_fixed(plan->device) && !slots->keeper)
		return 0;
	/* The module would take a change of pass for a theft, so it can keep only a lone one. */
	if (setup->row_scope == CAPTURE_PASSES) /* Turnip would not use the module's slots */
		snprintf(setup->chip, sizeof(setup->chip), "%s", slots->base.chip->name);
	else if (slots->keeper && setup->num_passes == 1 && passes->count)
		err = keep_pass(slots, passes);
	for (u32 pass = 0; !err && pass < setup->num_passes; pass++)
		err = assign_pass(slots, &passes[pass], pass, setup, inputs, wanted);
	if (!err && slots->can_reserve && !slots->kept && reserve(slots, wanted) == -E2BIG) {
		survey_room(slots);
		err = perfcntr_fail(EBUSY, "another program's counter stream has taken the slots");
	}
	if (err)
		perfcntr_slots_release(plan->device);
	return err;
}

u64 perfcntr_slots_watch(struct perfcntr_device *device)
{
	struct perfcntr_reading readings[PERFCNTR_IOC_MAX_COUNTERS];
	struct slots *slots = slots_of(device);
	uint64_t suspends = 0;

	if (!slots->kept || !perfcntr_slots_are_fixed(device))
		return 0;
	/* That keeps the GPU awake. If it slept anyway, msm may have written the selects late. */
	perfcntr_device_sleep_until(slots->keeper, 0);
	if (!perfcntr_drm_get_param(&slots->drm, MSM_PARAM_SUSPENDS, &suspends) &&
	    suspends == slots->suspends)
		return slots->trusted_ns;
	if (perfcntr_counters_read(slots->kept, readings, NULL) || readings[0].status)
		return U64_MAX;
	slots->suspends = suspends;
	slots->trusted_ns = perfcntr_boottime();
	return slots->trusted_ns;
}
