// SPDX-License-Identifier: MIT
/* The back end for Qualcomm's KGSL driver, which picks, programs and shares the slots itself. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/drm/drm.h"
#include "backend/tally.h"
#include "backend/node.h"
#include "chip/bus.h"
#include "chip/unknown.h"
#include "abi.h"
#include "wakes.h"

#define KEEP_AWAKE_NS (20 * NSEC_PER_MSEC)
#define MAX_READ_TRIES 3
#define MAX_SLOTS 64 /* KGSL knows more slots than the tables on some chips */

struct kgsl_device {
	struct perfcntr_device base;
	int fd;
	u32 bus_claims; /* how many claims have a bus counter */
	struct kgsl_wakes wakes;
};

struct kgsl_claim {
	struct perfcntr_tally tally;
	bool has_bus;
	s64 wakes; /* just before the latest read */
};

struct kgsl_slots {
	u32 count;
	u32 countables[MAX_SLOTS];
};

static struct kgsl_device *kgsl_of(const struct perfcntr_device *device)
{
	return container_of(device, struct kgsl_device, base);
}

static int call(const struct perfcntr_device *device, unsigned long request, void *arg)
{
	return perfcntr_ioctl(kgsl_of(device)->fd, request, arg);
}

static const struct perfcntr_group_table *table_of(const struct perfcntr_device *device, u32 group)
{
	return &device->chip->gen->groups[group];
}

/*
 * KGSL gives a7xx's VPC slot 2 the select register of slot 1, so neither counts what was asked for.
 * It hands out the highest free slot, which puts slot 0 out of reach too.
 */
static u32 first_usable_slot(const struct perfcntr_device *device, u32 group)
{
	if (device->chip->gen->number == 7 && !strcmp(table_of(device, group)->name, "VPC"))
		return 3;
	return 0;
}

static int query(const struct perfcntr_device *device, u32 group, struct kgsl_slots *slots)
{
	struct kgsl_query request = {
		.group = table_of(device, group)->kgsl_id,
		.countables = slots->countables,
		.count = MAX_SLOTS,
	};
	int err;

	*slots = (struct kgsl_slots){ 0 };
	err = call(device, KGSL_IOCTL_QUERY, &request);
	if (err == -EINVAL) /* a group that this KGSL has not heard of */
		return 0;
	if (err)
		return perfcntr_fail_errno("cannot query the counters of %s", device->path);
	slots->count = min(request.num_slots, MAX_SLOTS);
	return 0;
}

static int highest_slot(const struct kgsl_slots *slots, u32 countable)
{
	int slot = (int)slots->count - 1;

	while (slot >= 0 && slots->countables[slot] != countable)
		slot--;
	return slot;
}

static void put(const struct perfcntr_device *device, const struct perfcntr_ioc_counter *counter)
{
	struct kgsl_put request = {
		.group = table_of(device, counter->group)->kgsl_id,
		.countable = counter->countable,
	};

	call(device, KGSL_IOCTL_PUT, &request);
}

/* Return: 0 if a usable slot counts it, or with @or_free could; else -EBUSY or another error. */
static int check_slot(const struct perfcntr_device *device,
		      const struct perfcntr_ioc_counter *counter, bool or_free)
{
	struct kgsl_slots slots;
	int slot, err = query(device, counter->group, &slots);

	if (err)
		return err;
	slot = highest_slot(&slots, counter->countable);
	if (slot < 0 && or_free)
		slot = highest_slot(&slots, KGSL_SLOT_FREE);
	return slot >= (int)first_usable_slot(device, counter->group) ? 0 : -EBUSY;
}

static int get(const struct perfcntr_device *device, const struct perfcntr_ioc_counter *counter)
{
	const struct perfcntr_group_table *table = table_of(device, counter->group);
	struct kgsl_get request = { .group = table->kgsl_id, .countable = counter->countable };
	int err = check_slot(device, counter, true);

	if (!err)
		err = call(device, KGSL_IOCTL_GET, &request);
	if (err == -EBUSY)
		return err;
	if (err)
		return perfcntr_fail(-err, "KGSL refuses %s: %s",
				     perfcntr_table_countable(table, counter->countable)->name,
				     strerror(-err));
	/* Another program may have got in between. */
	err = check_slot(device, counter, false);
	if (err)
		put(device, counter);
	return err;
}

/* Gives back the first @count counters, and frees the claim. */
static void drop_claim(struct perfcntr_counters *counters, u32 count)
{
	for (u32 i = 0; i < count; i++)
		put(counters->device, &counters->counters[i]);
	free(counters->claim);
	counters->claim = NULL;
}

static bool is_on_bus(const struct perfcntr_counters *counters, u32 index)
{
	return table_of(counters->device, counters->counters[index].group) ==
	       perfcntr_bus_group(counters->device->chip);
}

static int kgsl_claim(struct perfcntr_counters *counters, u32 *failed)
{
	struct kgsl_claim *claim = calloc(1, sizeof(*claim));

	if (!claim)
		return perfcntr_no_memory();
	counters->claim = claim;
	perfcntr_tally_init(&claim->tally, counters->count);
	for (u32 i = 0; i < counters->count; i++) {
		int err = get(counters->device, &counters->counters[i]);

		if (err) {
			*failed = i;
			drop_claim(counters, i);
			return err;
		}
		claim->has_bus |= is_on_bus(counters, i);
	}
	__atomic_fetch_add(&kgsl_of(counters->device)->bus_claims, claim->has_bus,
			   __ATOMIC_RELAXED);
	return 0;
}

static void kgsl_release(struct perfcntr_counters *counters)
{
	const struct kgsl_claim *claim = counters->claim;

	__atomic_fetch_sub(&kgsl_of(counters->device)->bus_claims, claim->has_bus,
			   __ATOMIC_RELAXED);
	drop_claim(counters, counters->count);
}

static int switched_off(void)
{
	return perfcntr_fail(EPERM, "KGSL does not let the counters be read until 1 is written "
				    "to " KGSL_SYSFS "perfcounter");
}

static int call_read(const struct perfcntr_device *device, struct kgsl_read *request)
{
	u64 began_ns = perfcntr_boottime();
	int err = call(device, KGSL_IOCTL_READ, request);

	if (!err)
		perfcntr_kgsl_wakes_note_read(&kgsl_of(device)->wakes, began_ns);
	return err;
}

static int read_raw(const struct perfcntr_counters *counters, u64 *raw)
{
	const struct perfcntr_device *device = counters->device;

	for (u32 done = 0; done < counters->count; done += KGSL_MAX_READ) {
		struct kgsl_entry entries[KGSL_MAX_READ];
		struct kgsl_read request = {
			.entries = entries,
			.count = min(counters->count - done, KGSL_MAX_READ),
		};
		int err;

		for (u32 i = 0; i < request.count; i++)
			entries[i] = (struct kgsl_entry){
				.group = table_of(device, counters->counters[done + i].group)
						 ->kgsl_id,
				.countable = counters->counters[done + i].countable,
			};
		err = call_read(device, &request);
		if (err == -EPERM)
			return switched_off();
		if (err)
			return perfcntr_fail_errno("cannot read the counters of %s", device->path);
		for (u32 i = 0; i < request.count; i++)
			raw[done + i] = entries[i].value;
	}
	return 0;
}

/* Begins a gap in the bus counters if the GPU was started since their last read. */
static int read_with_bus(const struct perfcntr_counters *counters, u64 *raw)
{
	const struct kgsl_wakes *wakes = &kgsl_of(counters->device)->wakes;
	struct kgsl_claim *claim = counters->claim;
	s64 before, after = perfcntr_kgsl_wakes(wakes);
	int err, tries = 0;

	/*
	 * If the GPU started around this read, that may have been before or after the counters were
	 * taken. Usually the read itself started it.
	 */
	do {
		before = after;
		err = read_raw(counters, raw);
		after = perfcntr_kgsl_wakes(wakes);
	} while (!err && after != before && ++tries < MAX_READ_TRIES);

	for (u32 i = 0; i < counters->count; i++)
		if (after != claim->wakes && is_on_bus(counters, i))
			perfcntr_tally_stop(&claim->tally, i, PERFCNTR_RESET);
	claim->wakes = before;
	return err;
}

/* A 0 is a count, or KGSL's answer for a countable that no slot holds. Only a query tells. */
static int find_unselected(const struct perfcntr_counters *counters, const u64 *raw, bool *missing)
{
	struct kgsl_slots slots = { 0 };
	u32 queried = PERFCNTR_MAX_GROUPS;

	for (u32 i = 0; i < counters->count; i++) {
		const struct perfcntr_ioc_counter *counter = &counters->counters[i];

		if (raw[i])
			continue;
		if (counter->group != queried) {
			int err = query(counters->device, counter->group, &slots);

			if (err)
				return err;
			queried = counter->group;
		}
		missing[i] = highest_slot(&slots, counter->countable) < 0;
	}
	return 0;
}

static int kgsl_read(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
		     uint64_t *time_ns)
{
	struct kgsl_claim *claim = counters->claim;
	struct perfcntr_tally *tally = &claim->tally;
	bool missing[PERFCNTR_IOC_MAX_COUNTERS] = { false };
	u64 raw[PERFCNTR_IOC_MAX_COUNTERS] = { 0 };
	int err = claim->has_bus ? read_with_bus(counters, raw) : read_raw(counters, raw);

	/* After the call, since it wakes the GPU first and that may take long. */
	*time_ns = perfcntr_boottime();
	if (!err)
		err = find_unselected(counters, raw, missing);
	if (err) {
		perfcntr_tally_stop_all(tally, PERFCNTR_RESET);
		return err;
	}
	for (u32 i = 0; i < counters->count; i++)
		if (missing[i])
			raw[i] = tally->raw[i];
	perfcntr_tally_update(tally, raw);
	for (u32 i = 0; i < counters->count; i++)
		if (missing[i])
			perfcntr_tally_stop(tally, i, PERFCNTR_STOLEN);
	memcpy(readings, tally->readings, counters->count * sizeof(*readings));
	return 0;
}

/* Any read keeps the GPU from stopping, and so the bus counters from being cleared. */
static int kgsl_sleep_until(struct perfcntr_device *device, u64 time_ns)
{
	struct kgsl_entry any = { .group = table_of(device, 0)->kgsl_id };
	struct kgsl_read request = { .entries = &any, .count = 1 };
	u64 *last_read_ns = &kgsl_of(device)->wakes.last_read_ns;

	while (READ_ONCE(kgsl_of(device)->bus_claims)) {
		u64 due_ns = READ_ONCE(*last_read_ns) + KEEP_AWAKE_NS;
		int err;

		if (due_ns > max(time_ns, perfcntr_boottime()))
			break;
		err = perfcntr_sleep_boottime(due_ns);
		if (err)
			return err;
		/* The next read of the counters reports a failure. */
		if (call_read(device, &request) || perfcntr_boottime() >= time_ns)
			break;
	}
	return perfcntr_sleep_boottime(time_ns);
}

static int kgsl_describe_slot(struct perfcntr_device *device, u32 group, u32 slot,
			      struct perfcntr_slot_info *info)
{
	struct kgsl_slots slots;
	int err = query(device, group, &slots);
	const char *holder = "";

	if (err)
		return err;
	if (slot >= slots.count)
		holder = "absent under KGSL";
	else if (slot < first_usable_slot(device, group) ||
		 slots.countables[slot] == KGSL_SLOT_BROKEN)
		holder = "unusable under KGSL";
	else if (slots.countables[slot] == KGSL_SLOT_FREE)
		return 0;
	else
		info->counter = perfcntr_counter_index(device->chip, group, slots.countables[slot]);
	info->used = true;
	snprintf(info->holders, sizeof(info->holders), "%s", holder);
	return 0;
}

static void kgsl_close(struct perfcntr_device *device)
{
	struct kgsl_device *kgsl = kgsl_of(device);

	if (kgsl->fd >= 0)
		close(kgsl->fd);
	free(kgsl);
}

static const struct perfcntr_backend kgsl_backend = {
	.name = "kgsl",
	.close = kgsl_close,
	.describe_slot = kgsl_describe_slot,
	.claim = kgsl_claim,
	.release = kgsl_release,
	.read = kgsl_read,
	.sleep_until = kgsl_sleep_until,
};

/* Not max_gpuclk, which follows the thermal limit. */
static u64 max_frequency(void)
{
	FILE *file = fopen(KGSL_SYSFS "gpu_available_frequencies", "re");
	u64 highest = 0, hz;

	if (!file)
		return 0;
	while (fscanf(file, "%llu", &hz) == 1)
		highest = max(highest, hz);
	fclose(file);
	return highest;
}

/* KGSL knows the chip's registers itself, so the countables of its generation are enough. */
static int set_chip(struct perfcntr_device *device, const char *path, u32 chip_id)
{
	const struct perfcntr_chip *chip = perfcntr_chip_or_unknown(chip_id);

	if (!chip)
		return perfcntr_node_no_tables(path, chip_id);
	snprintf(device->path, sizeof(device->path), "%s", path);
	device->chip = perfcntr_chip_with_bus(chip);
	return device->chip ? 0 : perfcntr_no_memory();
}

static int identify(struct kgsl_device *kgsl, const char *path, u32 *chip_id)
{
	struct kgsl_device_info info = { 0 };
	struct kgsl_property property = { KGSL_PROPERTY_DEVICE_INFO, &info, sizeof(info) };
	struct kgsl_read nothing = { 0 };
	int err;

	kgsl->fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	if (kgsl->fd < 0)
		return perfcntr_fail_errno("cannot open %s", path);
	if (call(&kgsl->base, KGSL_IOCTL_GET_PROPERTY, &property))
		return perfcntr_fail_errno("cannot get the chip id of %s", path);
	*chip_id = info.chip_id;
	err = set_chip(&kgsl->base, path, info.chip_id);
	if (err)
		return err;
	/* The driver looks at its switch, which sysfs may hide from us, before it checks a read. */
	err = call(&kgsl->base, KGSL_IOCTL_READ, &nothing);
	if (err == -EACCES)
		return perfcntr_fail_errno("cannot read the counters of %s", path);
	return err == -EPERM ? switched_off() : 0;
}

int perfcntr_kgsl_open(const char *path, u32 *chip_id, struct perfcntr_device **device)
{
	struct kgsl_device *kgsl = calloc(1, sizeof(*kgsl));
	int err;

	if (!kgsl)
		return perfcntr_no_memory();
	err = identify(kgsl, path, chip_id);
	if (err) {
		kgsl_close(&kgsl->base);
		return err;
	}
	perfcntr_kgsl_wakes_init(&kgsl->wakes);
	kgsl->base.backend = &kgsl_backend;
	kgsl->base.max_freq_hz = max_frequency();
	kgsl->base.capabilities = PERFCNTR_CAN_READ_NOW | PERFCNTR_CAN_SHARE;
	*device = &kgsl->base;
	return 0;
}
