// SPDX-License-Identifier: MIT
/* The calls that are about the device as a whole. */
#include <time.h>

#include "backend.h"

u64 perfcntr_boottime(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

int perfcntr_sleep_boottime(u64 time_ns)
{
	struct timespec until = {
		.tv_sec = min(time_ns / NSEC_PER_SEC, INT32_MAX),
		.tv_nsec = time_ns % NSEC_PER_SEC,
	};

	if (clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &until, NULL) == EINTR)
		return perfcntr_fail(EINTR, "interrupted by a signal");
	return 0;
}

int perfcntr_counter_index(const struct perfcntr_chip *chip, u32 group, u32 countable)
{
	const struct perfcntr_group_table *table = &chip->gen->groups[group];
	const struct perfcntr_countable *found = perfcntr_table_countable(table, countable);

	return found ? (int)(table->first_counter + (found - table->countables)) : -1;
}

void perfcntr_device_close(struct perfcntr_device *device)
{
	if (device)
		device->backend->close(device);
}

int perfcntr_device_describe(const struct perfcntr_device *device,
			     struct perfcntr_device_info *info)
{
	struct perfcntr_device_info ours = {
		.chip = device->chip,
		.path = device->path,
		.backend = device->backend->name,
		.max_freq_hz = device->max_freq_hz,
		.capabilities = device->capabilities,
		.simulated = device->simulated,
		.virtual_clock = device->virtual_clock,
	};

	return perfcntr_copy_out(info, &ours, sizeof(ours));
}

int perfcntr_device_describe_slot(struct perfcntr_device *device, unsigned int group,
				  unsigned int slot, struct perfcntr_slot_info *info)
{
	const struct perfcntr_generation *gen = device->chip->gen;
	struct perfcntr_slot_info ours = { .counter = -1 };
	int err = 0;

	if (group >= gen->num_groups || slot >= gen->groups[group].num_slots)
		return perfcntr_fail(EINVAL, "%s has no slot %u in group %u", device->chip->name,
				     slot, group);
	ours.select = gen->groups[group].slots[slot].select;
	ours.lo = gen->groups[group].slots[slot].lo;
	ours.hi = gen->groups[group].slots[slot].hi;
	ours.reserved = gen->groups[group].reserved & BIT(slot);
	if (device->backend->describe_slot)
		err = device->backend->describe_slot(device, group, slot, &ours);
	return err ? err : perfcntr_copy_out(info, &ours, sizeof(ours));
}

uint64_t perfcntr_device_now(struct perfcntr_device *device)
{
	return device->backend->now ? device->backend->now(device) : perfcntr_boottime();
}

int perfcntr_device_sleep_until(struct perfcntr_device *device, uint64_t time_ns)
{
	if (device->backend->sleep_until)
		return device->backend->sleep_until(device, time_ns);
	return perfcntr_sleep_boottime(time_ns);
}

int perfcntr_device_share(struct perfcntr_device *device, const char **setting)
{
	int err;

	if (!device->backend->share)
		return perfcntr_fail(EOPNOTSUPP, "the %s back end cannot hand its device on",
				     device->backend->name);
	err = device->backend->share(device);
	if (!err)
		*setting = device->shared;
	return err;
}

int perfcntr_device_inject(struct perfcntr_device *device, const char *fault)
{
	if (!device->backend->inject)
		return perfcntr_fail(EOPNOTSUPP, "only the library's simulator takes faults");
	return device->backend->inject(device, fault);
}
