// SPDX-License-Identifier: MIT
/*
 * A debugger's loop: enumerate metrics, replay a frame once for each pass, and fetch a table of
 * event by metric. Try it with PERFCNTR_DEVICE=sim.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include <perfcntr.h>

#define MAX_METRICS 256
#define NUM_EVENTS 3
#define FRAME_KEY 0

static const char *names[MAX_METRICS];
static size_t num_names;

/* A real debugger shows each one's category, description and unit, and saves choices by UUID. */
static int enumerate(const struct perfcntr_catalog *catalog)
{
	for (size_t i = 0; i < perfcntr_catalog_count(catalog) && num_names < MAX_METRICS; i++) {
		struct perfcntr_metric_info info = { .size = sizeof(info) };
		int err = perfcntr_catalog_describe(catalog, i, &info);

		if (err)
			return err;
		if (info.kind == PERFCNTR_METRIC_DERIVED && !info.absent[0])
			names[num_names++] = info.name;
	}
	return 0;
}

/* Stands for submitting an event's work and waiting for its fence. */
static int replay_event(struct perfcntr_device *device)
{
	return perfcntr_device_sleep_until(device, perfcntr_device_now(device) + 2000000);
}

static bool replay_frame(struct perfcntr_device *device, struct perfcntr_ranges *ranges)
{
	bool failed = perfcntr_ranges_begin(ranges, FRAME_KEY);

	for (uint64_t event = 1; event <= NUM_EVENTS && !failed; event++)
		failed = perfcntr_ranges_begin(ranges, event) || replay_event(device) ||
			 perfcntr_ranges_end(ranges);
	return failed || perfcntr_ranges_end(ranges);
}

static int replay(struct perfcntr_device *device, struct perfcntr_plan *plan,
		  struct perfcntr_ranges *ranges)
{
	for (unsigned int pass = 0; pass < perfcntr_plan_num_passes(plan); pass++) {
		int err = perfcntr_ranges_begin_pass(ranges, pass);

		/* Another tool took a slot. Finished passes keep their results. */
		if (err == -EBUSY && !perfcntr_plan_revise(plan, pass))
			err = perfcntr_ranges_begin_pass(ranges, pass);
		if (err || replay_frame(device, ranges) || perfcntr_ranges_end_pass(ranges))
			return -1;
	}
	return 0;
}

static int fetch(const struct perfcntr_ranges *ranges)
{
	for (size_t row = 0; row < perfcntr_ranges_count(ranges); row++) {
		struct perfcntr_range_info range = { .size = sizeof(range) };
		double values[MAX_METRICS];
		uint8_t status[MAX_METRICS];

		if (perfcntr_ranges_describe(ranges, row, &range) ||
		    perfcntr_ranges_get(ranges, row, values, status))
			return -1;
		for (size_t i = 0; i < num_names; i++)
			printf("%" PRIu64 " %s %g %s\n", range.key, names[i], values[i],
			       perfcntr_status_name(status[i]));
	}
	return 0;
}

int main(void)
{
	struct perfcntr_catalog *catalog = NULL;
	struct perfcntr_device *device = NULL;
	struct perfcntr_ranges *ranges = NULL;
	struct perfcntr_plan *plan = NULL;
	bool failed = perfcntr_device_open(NULL, NULL, &device) ||
		      perfcntr_catalog_new_for_device(device, &catalog) || enumerate(catalog) ||
		      perfcntr_plan_new(device, catalog, names, num_names, NULL, &plan) ||
		      perfcntr_ranges_new(plan, &ranges) || replay(device, plan, ranges) ||
		      fetch(ranges);

	if (failed)
		fprintf(stderr, "%s\n", perfcntr_last_error());
	perfcntr_ranges_free(ranges);
	perfcntr_plan_free(plan);
	perfcntr_catalog_free(catalog);
	perfcntr_device_close(device);
	return failed;
}
