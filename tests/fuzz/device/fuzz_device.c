// SPDX-License-Identifier: MIT
/*
 * The short texts that name things, one to a line: a simulator, a counter, a fault to inject, and a
 * device tree's compatible string. The module parses the last two as well.
 */
#include <assert.h>

#include <perfcntr.h>

#include "../../../kernel/msm/support.h"

#define LONG_ENOUGH_NS (100 * NSEC_PER_MSEC)

enum line {
	DEVICE,
	COUNTER,
	FAULT,
	COMPATIBLE,
	NUM_LINES
};

static void measure(struct perfcntr_device *device, const char *name, const char *fault)
{
	struct perfcntr_reading before, after;
	struct perfcntr_counters *counters;

	if (perfcntr_counters_new(device, &name, 1, &counters))
		return;
	assert(!perfcntr_counters_read(counters, &before, NULL));
	perfcntr_device_inject(device, fault);
	assert(!perfcntr_device_sleep_until(device, LONG_ENOUGH_NS));
	assert(!perfcntr_counters_read(counters, &after, NULL));
	assert(after.total >= before.total && after.gaps >= before.gaps);
	perfcntr_counters_free(counters);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size), *rest = text, *spec;
	struct perfcntr_device *device;
	const char *lines[NUM_LINES];
	u32 chip_id;

	for (int i = 0; i < NUM_LINES; i++)
		lines[i] = rest ? strsep(&rest, "\n") : "";
	/* Never a path, and never a real wait. */
	assert(asprintf(&spec, "sim:%s,clock=virtual", lines[DEVICE]) > 0);
	if (!perfcntr_device_open(spec, NULL, &device)) {
		measure(device, lines[COUNTER], lines[FAULT]);
		perfcntr_device_close(device);
	}
	if (perfcntr_msm_parse_chip_id(lines[COMPATIBLE], &chip_id))
		perfcntr_msm_obstacle(perfcntr_table_chip_by_id(chip_id), 0);
	free(spec);
	free(text);
	return 0;
}
