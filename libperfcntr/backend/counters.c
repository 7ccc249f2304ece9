// SPDX-License-Identifier: MIT
/* Reserving counters by name, and reading them. */
#include "backend.h"

static int resolve(struct perfcntr_counters *counters, const char *const *names)
{
	const struct perfcntr_chip *chip = counters->device->chip;

	for (u32 i = 0; i < counters->count; i++) {
		struct perfcntr_counter_info info = { .size = sizeof(info) };
		int index = perfcntr_chip_find_counter(chip, names[i]);

		if (index < 0)
			return index;
		perfcntr_chip_describe_counter(chip, index, &info);
		counters->counters[i].group = info.group;
		counters->counters[i].countable = info.id;
	}
	return 0;
}

static int explain_full(struct perfcntr_device *device, u32 group, const char *name)
{
	const struct perfcntr_group_table *table = &device->chip->gen->groups[group];
	u32 reserved = 0, taken = 0;
	char holders[512] = "";

	for (u32 slot = 0; slot < table->num_slots; slot++) {
		struct perfcntr_slot_info info = { .size = sizeof(info) };

		if (perfcntr_device_describe_slot(device, group, slot, &info))
			continue;
		reserved += info.reserved;
		taken += info.used && !info.reserved;
		perfcntr_merge_list(holders, sizeof(holders), info.holders);
	}
	return perfcntr_fail(
		EBUSY,
		"no room for %s: group %s is full (%u slots, %u reserved by the driver, %u held%s%s)",
		name, table->name, table->num_slots, reserved, taken,
		*holders ? " by " : " by others", holders);
}

int perfcntr_counters_new(struct perfcntr_device *device, const char *const *names, size_t count,
			  struct perfcntr_counters **counters)
{
	struct perfcntr_counters *made;
	u32 failed = UINT32_MAX;
	int err;

	if (!count || count > PERFCNTR_IOC_MAX_COUNTERS)
		return perfcntr_fail(EINVAL, "a set holds 1 to %d counters, not %zu",
				     PERFCNTR_IOC_MAX_COUNTERS, count);
	made = calloc(1, sizeof(*made) + count * sizeof(made->counters[0]));
	if (!made)
		return perfcntr_no_memory();
	made->device = device;
	made->count = count;

	err = resolve(made, names);
	if (!err)
		err = device->backend->claim(made, &failed);
	if (err == -EBUSY && failed < count)
		err = explain_full(device, made->counters[failed].group, names[failed]);
	if (err) {
		free(made);
		return err;
	}
	*counters = made;
	return 0;
}

void perfcntr_counters_free(struct perfcntr_counters *counters)
{
	if (!counters)
		return;
	counters->device->backend->release(counters);
	free(counters->stream);
	free(counters);
}

int perfcntr_counters_read(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
			   uint64_t *time_ns)
{
	uint64_t unwanted;

	return counters->device->backend->read(counters, readings, time_ns ? time_ns : &unwanted);
}

enum perfcntr_status perfcntr_reading_delta(const struct perfcntr_reading *from,
					    const struct perfcntr_reading *to, uint64_t *count)
{
	return perfcntr_delta(from, to, count);
}
