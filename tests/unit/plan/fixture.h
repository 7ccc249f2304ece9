/* SPDX-License-Identifier: MIT */
/* A quiet a630 on a virtual clock. Its group VSC has two slots, so passes are easy to come by. */
#ifndef PLAN_FIXTURE_H
#define PLAN_FIXTURE_H

#include <math.h>
#include <stdlib.h>

#include "../check.h"
#include "base/internal.h"

#define QUIET "sim:a630,clock=virtual,workload=none"
#define MS 1000000ULL

/* VSC's countables 0 to 4. */
#define V0 "VSC_BUSY_CYCLES"
#define V1 "VSC_WORKING_CYCLES"
#define V2 "VSC_STALL_CYCLES_UCHE"
#define V3 "VSC_EOT_NUM"
#define V4 "VSC_INPUT_TILES"

#define NAMES(...) (const char *[]){ __VA_ARGS__ }, ARRAY_SIZE(((const char *[]){ __VA_ARGS__ }))
#define plan_test(test) cmocka_unit_test_teardown(test, tear_down)

static struct perfcntr_device *device;
static struct perfcntr_catalog *catalog;
static struct perfcntr_plan *plan;
static struct perfcntr_counters *held;
static struct perfcntr_session *session;
static struct perfcntr_ranges *ranges;

static inline void define(const char *name, const char *formula)
{
	const struct perfcntr_metric_info info = { .size = sizeof(info),
						   .name = name,
						   .formula = formula,
						   .kind = PERFCNTR_METRIC_DERIVED };

	assert_ok(perfcntr_catalog_define(catalog, &info));
}

static inline void open_device(const char *spec)
{
	assert_ok(perfcntr_device_open(spec, NULL, &device));
	assert_ok(perfcntr_catalog_new_for_device(device, &catalog));
}

static inline int try_plan(const char *const *outputs, size_t count)
{
	perfcntr_plan_free(plan);
	plan = NULL;
	return perfcntr_plan_new(device, catalog, outputs, count, NULL, &plan);
}

/* Takes slots, as another user would. */
static inline void hold(const char *const *names, size_t count)
{
	assert_ok(perfcntr_counters_new(device, names, count, &held));
}

static inline void let_go(void)
{
	perfcntr_counters_free(held);
	held = NULL;
}

static inline unsigned int slots_used(const char *group_name)
{
	const struct perfcntr_chip *chip = perfcntr_catalog_chip(catalog);
	struct perfcntr_slot_info slot = { .size = sizeof(slot) };
	int group = perfcntr_chip_find_group(chip, group_name);
	unsigned int used = 0;

	for (unsigned int i = 0; !perfcntr_device_describe_slot(device, group, i, &slot); i++)
		used += slot.used;
	return used;
}

static inline int tear_down(void **state)
{
	let_go();
	perfcntr_ranges_free(ranges);
	perfcntr_session_free(session);
	perfcntr_plan_free(plan);
	perfcntr_catalog_free(catalog);
	perfcntr_device_close(device);
	ranges = NULL;
	session = NULL;
	plan = NULL;
	catalog = NULL;
	device = NULL;
	return 0;
}

#endif
