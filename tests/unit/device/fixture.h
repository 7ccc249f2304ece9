/* SPDX-License-Identifier: MIT */
/* A quiet simulated a630 on a virtual clock, so that every count is one that the test injected. */
#ifndef TESTS_DEVICE_FIXTURE_H
#define TESTS_DEVICE_FIXTURE_H

#include <errno.h>
#include <perfcntr.h>
#include <stdio.h>

#include "../check.h"

#define US 1000ULL
#define MS 1000000ULL
#define ON_DEVICE(test) cmocka_unit_test_teardown(test, close_device)

/* Ids from the register database. */
#define COUNT_SP_BUSY "count SP 0 "
#define COUNT_SP_ALU "count SP 1 "

static struct perfcntr_device *device;
static struct perfcntr_counters *sets[80];
static size_t num_sets;

static void open_device(const char *chip_and_options)
{
	char spec[200];

	snprintf(spec, sizeof(spec), "sim:%s,clock=virtual,workload=none", chip_and_options);
	assert_ok(perfcntr_device_open(spec, NULL, &device));
}

static int close_device(void **state)
{
	while (num_sets)
		perfcntr_counters_free(sets[--num_sets]);
	perfcntr_device_close(device);
	device = NULL;
	return 0;
}

#define RESERVE(...)                             \
	reserve((const char *[]){ __VA_ARGS__ }, \
		sizeof((const char *[]){ __VA_ARGS__ }) / sizeof(char *))

static struct perfcntr_counters *reserve(const char *const *names, size_t count)
{
	assert_ok(perfcntr_counters_new(device, names, count, &sets[num_sets]));
	return sets[num_sets++];
}

static void inject(const char *fault)
{
	assert_ok(perfcntr_device_inject(device, fault));
}

static void wait_for(uint64_t ns)
{
	assert_ok(perfcntr_device_sleep_until(device, perfcntr_device_now(device) + ns));
}

#endif
