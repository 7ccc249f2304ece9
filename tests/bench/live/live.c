// SPDX-License-Identifier: MIT
/* Prints the CPU seconds of a task beside those of the raw calls beneath it: ranges|session N. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <perfcntr.h>

#define PERIOD_NS 100000
#define MAX_COUNTERS 64

static struct perfcntr_device *device;
static struct perfcntr_plan *plan;
static const struct perfcntr_preset *preset;

static int check(int result)
{
	if (result < 0)
		errx(1, "%s", perfcntr_last_error());
	return result;
}

static void raw_reads(struct perfcntr_counters *counters, size_t count)
{
	struct perfcntr_reading readings[MAX_COUNTERS];

	for (size_t i = 0; i < 2 * count; i++)
		check(perfcntr_counters_read(counters, readings, NULL));
}

static void ranges(size_t count)
{
	struct perfcntr_ranges *table;

	check(perfcntr_ranges_new(plan, &table));
	check(perfcntr_ranges_begin_pass(table, 0));
	for (size_t key = 0; key < count; key++) {
		check(perfcntr_ranges_begin(table, key));
		check(perfcntr_ranges_end(table));
	}
	check(perfcntr_ranges_end_pass(table));
	perfcntr_ranges_free(table);
}

static void raw_stream(struct perfcntr_counters *counters, size_t count)
{
	const struct perfcntr_stream_opts opts = { .size = sizeof(opts), .period_ns = PERIOD_NS };
	struct perfcntr_block *block;

	check(perfcntr_block_new(MAX_COUNTERS, 256, &block));
	check(perfcntr_counters_start_stream(counters, &opts));
	for (size_t taken = 0; taken < count;)
		taken += check(perfcntr_counters_read_stream(counters, block, -1));
	perfcntr_block_free(block);
}

static void session(size_t count)
{
	const struct perfcntr_session_opts opts = { .size = sizeof(opts),
						    .interval_ns = PERIOD_NS,
						    .num_rows = count };
	struct perfcntr_session *running;
	struct perfcntr_block *block;

	check(perfcntr_block_new(MAX_COUNTERS, 256, &block));
	check(perfcntr_session_new(plan, &opts, &running));
	check(perfcntr_session_start(running));
	while (check(perfcntr_session_read(running, block, -1)))
		;
	perfcntr_session_free(running);
	perfcntr_block_free(block);
}

static double lap(void)
{
	static clock_t last;
	clock_t before = last;

	last = clock();
	return (double)(last - before) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };
	struct perfcntr_counters *counters;
	bool of_ranges;
	size_t count;

	if (argc != 3)
		errx(2, "usage: %s ranges|session COUNT", argv[0]);
	of_ranges = !strcmp(argv[1], "ranges");
	count = strtoul(argv[2], NULL, 10);
	check(perfcntr_device_open("sim:a740,clock=virtual,workload=none", NULL, &device));
	check(perfcntr_device_describe(device, &info));
	preset = perfcntr_chip_group_preset(info.chip, perfcntr_chip_find_group(info.chip, "SP"));
	check(perfcntr_plan_new(device, NULL, preset->members, preset->num_members, NULL, &plan));

	lap();
	(of_ranges ? ranges : session)(count);
	printf("%g ", lap());
	check(perfcntr_counters_new(device, preset->members, preset->num_members, &counters));
	(of_ranges ? raw_reads : raw_stream)(counters, count);
	printf("%g\n", lap());

	perfcntr_counters_free(counters);
	perfcntr_plan_free(plan);
	perfcntr_device_close(device);
	return 0;
}
