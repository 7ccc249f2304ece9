// SPDX-License-Identifier: MIT
/* Which of a chip's counters Turnip can count safely, and how to ask it for them. */
#include "turnip.h"

/* Older releases are untested, and some keep every query's result in the pool's first. */
#define OLDEST_MESA VK_MAKE_API_VERSION(0, 26, 1, 0)
#define RAW_PREFIX "PERF_"

u32 turnip_count_passes(const struct turnip *turnip, u32 family, const u32 *raw, u32 count)
{
	const VkQueryPoolPerformanceCreateInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
		.queueFamilyIndex = family,
		.counterIndexCount = count,
		.pCounterIndices = raw,
	};
	u32 passes = 0;

	turnip->driver.count_passes(turnip->driver.gpu, &info, &passes);
	return passes;
}

/* Turnip gives a group's slots out in the order asked, and begins a pass when they run out. */
static u32 count_slots(const struct turnip *turnip, u32 filler)
{
	u32 raw[PERFCNTR_MAX_GROUP_SLOTS + 1];

	for (u32 count = 0; count < ARRAY_SIZE(raw); count++) {
		raw[count] = filler;
		if (turnip_count_passes(turnip, 0, raw, count + 1) != 1)
			return count;
	}
	return 0;
}

/* Turnip writes every select on the BR pipe, so it would count something else in these. */
static bool is_on_other_pipe(const struct perfcntr_group_table *group)
{
	return group->pipe == PERFCNTR_PIPE_BV && group->access == PERFCNTR_SELECT_APERTURE;
}

static void survey_groups(struct turnip *turnip)
{
	const struct perfcntr_generation *gen = turnip->device.chip->gen;

	for (u32 i = 0; i < gen->num_groups; i++) {
		int first = turnip->raw_indices[gen->groups[i].first_counter];
		struct turnip_group *group = &turnip->groups[i];

		if (first < 0 || is_on_other_pipe(&gen->groups[i]))
			continue;
		group->filler = first;
		group->num_slots = count_slots(turnip, first);
		/* It may start at the kernel's slot, whose countable the filler then repeats. */
		if (group->num_slots == gen->groups[i].num_slots)
			group->num_skipped = __builtin_popcount(gen->groups[i].reserved);
		/* Its autotuner may write the next one's select at any time. */
		if (group->num_skipped && gen->number == 7 && !i)
			group->num_skipped++;
	}
}

static bool match_counter(struct turnip *turnip, u32 index, const VkPerformanceCounterKHR *counter,
			  const VkPerformanceCounterDescriptionKHR *text)
{
	char name[2 * VK_MAX_DESCRIPTION_SIZE];
	int found;

	snprintf(name, sizeof(name), "%s.%s", text->category, text->name);
	found = perfcntr_chip_match_counter(turnip->device.chip, name);
	if (found < 0 || counter->storage != VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR ||
	    !strstr(text->name, RAW_PREFIX))
		return false;
	turnip->raw_indices[found] = (int)index;
	return true;
}

static int match_counters(struct turnip *turnip)
{
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };
	const struct turnip_driver *driver = &turnip->driver;
	VkPerformanceCounterDescriptionKHR *texts;
	VkPerformanceCounterKHR *counters;
	bool any = false;
	u32 count = 0;
	int err;

	perfcntr_chip_describe(turnip->device.chip, &chip);
	driver->list_counters(driver->gpu, 0, &count, NULL, NULL);
	turnip->raw_indices = perfcntr_alloc(chip.num_counters, sizeof(int));
	counters = perfcntr_alloc(count, sizeof(*counters));
	texts = perfcntr_alloc(count, sizeof(*texts));
	err = turnip->raw_indices && counters && texts ? 0 : -ENOMEM;
	for (u32 i = 0; !err && i < chip.num_counters; i++)
		turnip->raw_indices[i] = -1;
	for (u32 i = 0; !err && i < count; i++) {
		counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
		texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
	}
	if (!err && driver->list_counters(driver->gpu, 0, &count, counters, texts) != VK_SUCCESS)
		err = perfcntr_fail(EIO, "the driver cannot list its counters");
	for (u32 i = 0; !err && i < count; i++)
		any |= match_counter(turnip, i, &counters[i], &texts[i]);
	if (!err && !any)
		err = perfcntr_fail(ENOENT,
				    "Turnip lists no raw counters; TU_DEBUG must hold perfcraw");
	free(counters);
	free(texts);
	return err;
}

static int check_driver(const struct turnip_driver *driver, const struct perfcntr_device *device)
{
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };
	VkPhysicalDeviceProperties gpu;

	driver->get_properties(driver->gpu, &gpu);
	perfcntr_chip_describe(device->chip, &chip);
	if (!strstr(gpu.deviceName, "Adreno") || gpu.driverVersion < OLDEST_MESA)
		return perfcntr_fail(ENODEV, "%s is not run by Turnip 26.1 or later",
				     gpu.deviceName);
	if (device->chip->gen->number != 6 && device->chip->gen->number != 7)
		return perfcntr_fail(ENODEV, "Turnip has no raw counters on an %s",
				     chip.generation);
	/* The formulas' constants are the chip's. */
	if (device->simulated && !strstr(gpu.deviceName, chip.name + 1))
		return perfcntr_fail(ENODEV, "%s is not an %s", gpu.deviceName, chip.name);
	return 0;
}

int turnip_survey(struct turnip *turnip, const struct perfcntr_device *device)
{
	int err = check_driver(&turnip->driver, device);

	turnip->device.chip = device->chip;
	if (!err)
		err = match_counters(turnip);
	if (!err)
		survey_groups(turnip);
	return err;
}

void turnip_free(struct turnip *turnip)
{
	if (!turnip)
		return;
	free(turnip->raw_indices);
	free(turnip->metrics.at);
	free(turnip);
}

#define BELOW(name) ((PFN_##name)instance->instance_proc(instance->instance, #name))

struct turnip_driver turnip_driver_below(const struct layer_object *instance)
{
	return (struct turnip_driver){
		NULL,
		BELOW(vkGetPhysicalDeviceProperties),
		BELOW(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR),
		BELOW(vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR),
	};
}
