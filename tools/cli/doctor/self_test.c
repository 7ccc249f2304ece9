// SPDX-License-Identifier: MIT
/* Checks that hold on any working Adreno, idle or busy, whatever its clock is scaled to. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "doctor.h"

#define MS 1000000ULL
#define STEP_NS (10 * MS)
#define CLOCK_STEPS 25
#define STREAM_SAMPLES 20
#define MAX_SLOTS 32
/* For a device that does not know its own. */
#define ANY_MAX_FREQ_HZ 3e9

static const char *const cycles = "CP_ALWAYS_COUNT";

struct test {
	struct perfcntr_device *device;
	const struct perfcntr_device_info *info;
	const char *check;
	unsigned int passed, failed, skipped;
};

/* Counters, and what they have counted since they were started. */
struct span {
	struct perfcntr_counters *counters;
	const char *const *names;
	size_t count;
	struct perfcntr_reading first[MAX_SLOTS];
	uint64_t first_ns;
	uint64_t counts[MAX_SLOTS];
	uint64_t elapsed_ns;
};

static __attribute__((format(printf, 3, 4))) bool verdict(struct test *test, bool passed,
							  const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	say("  %-4s  %-14s %s\n", passed ? "ok" : "FAIL", test->check, text);
	fflush(stdout);
	test->passed += passed;
	test->failed += !passed;
	return passed;
}

/* This and the span functions return false once they have failed the check. */
static bool succeeds(struct test *test, int result)
{
	return result >= 0 || verdict(test, false, "%s", perfcntr_last_error());
}

static bool span_start(struct test *test, struct span *span, struct perfcntr_device *device,
		       const char *const *names, size_t count)
{
	*span = (struct span){ .names = names, .count = count };
	return succeeds(test, perfcntr_counters_new(device, names, count, &span->counters)) &&
	       succeeds(test, perfcntr_counters_read(span->counters, span->first, &span->first_ns));
}

static bool span_read(struct test *test, struct span *span)
{
	struct perfcntr_reading last[MAX_SLOTS];
	uint64_t last_ns;

	if (!succeeds(test, perfcntr_counters_read(span->counters, last, &last_ns)))
		return false;
	span->elapsed_ns = last_ns - span->first_ns;
	for (size_t i = 0; i < span->count; i++) {
		enum perfcntr_status status =
			perfcntr_reading_delta(&span->first[i], &last[i], &span->counts[i]);

		if (status)
			return verdict(test, false, "%s has no count: %s", span->names[i],
				       perfcntr_status_name(status));
	}
	return true;
}

/* Reads at each step, which under KGSL is what keeps an idle GPU's clock running. */
static bool span_run(struct test *test, struct span *span, unsigned int steps)
{
	while (steps--) {
		perfcntr_device_sleep_until(test->device,
					    perfcntr_device_now(test->device) + STEP_NS);
		if (!span_read(test, span))
			return false;
	}
	return true;
}

static void check_clock(struct test *test)
{
	double top = test->info->max_freq_hz ? (double)test->info->max_freq_hz : ANY_MAX_FREQ_HZ;
	struct span span;

	test->check = "clock";
	if (span_start(test, &span, test->device, &cycles, 1) &&
	    span_run(test, &span, CLOCK_STEPS)) {
		double hz = (double)span.counts[0] * 1e9 / (double)span.elapsed_ns;

		verdict(test, hz >= top / 100 && hz <= top * 1.25,
			"%" PRIu64 " cycles in %.1f ms is %.1f MHz; the top frequency is %.0f MHz",
			span.counts[0], (double)span.elapsed_ns / MS, hz / 1e6, top / 1e6);
	}
	perfcntr_counters_free(span.counters);
}

static unsigned int free_slots(struct test *test, unsigned int group, unsigned int num_slots)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < num_slots; i++) {
		struct perfcntr_slot_info slot = { .size = sizeof(slot) };

		if (!perfcntr_device_describe_slot(test->device, group, i, &slot))
			count += !slot.used && !slot.reserved;
	}
	return count;
}

/* Fills every free slot, so that each select and each counter register is tried. */
static void check_group(struct test *test, unsigned int index)
{
	struct perfcntr_group_info group = { .size = sizeof(group) };
	struct perfcntr_counter_info counters[MAX_SLOTS];
	unsigned int count, room, moved = 0;
	const char *names[MAX_SLOTS];
	char check[32];
	struct span span;

	perfcntr_chip_describe_group(test->info->chip, index, &group);
	snprintf(check, sizeof(check), "group %s", group.name);
	room = free_slots(test, index, group.num_slots);
	if (!room) {
		say("  skip  %-14s no slot is free\n", check);
		test->skipped++;
		return;
	}
	for (count = 0; count < room && count < group.num_counters; count++) {
		/* Countable 0 last: it needs no select, and KGSL refuses it in a540's RBBM. */
		unsigned int nth = (count + 1) % group.num_counters;

		counters[count].size = sizeof(counters[count]);
		perfcntr_chip_describe_counter(test->info->chip, group.first_counter + nth,
					       &counters[count]);
		names[count] = counters[count].name;
	}
	test->check = check;
	if (span_start(test, &span, test->device, names, count) && span_run(test, &span, 2)) {
		for (unsigned int i = 0; i < count; i++)
			moved += span.counts[i] > 0;
		verdict(test, true, "%u of %u slots programmed and read; %u saw events", count,
			group.num_slots, moved);
	}
	test->check = NULL;
	perfcntr_counters_free(span.counters);
}

static void compare_clients(struct test *test, struct perfcntr_device *other)
{
	struct span outer, inner = { 0 };
	bool measured = span_start(test, &outer, test->device, &cycles, 1) &&
			span_start(test, &inner, other, &cycles, 1) && span_run(test, &inner, 2) &&
			span_read(test, &outer);
	uint64_t together = outer.counts[0];

	perfcntr_counters_free(inner.counters);
	if (measured && span_run(test, &outer, 2))
		verdict(test,
			inner.counts[0] && inner.counts[0] <= together &&
				together < outer.counts[0],
			"one client saw %" PRIu64 " of another's %" PRIu64
			" cycles, which went on to %" PRIu64,
			inner.counts[0], together, outer.counts[0]);
	perfcntr_counters_free(outer.counters);
}

static void check_sharing(struct test *test)
{
	struct perfcntr_device *other = NULL;

	test->check = "sharing";
	/* Each opening of the library's simulator is a GPU of its own. */
	if (!(test->info->capabilities & PERFCNTR_CAN_SHARE) || !strcmp(test->info->backend, "sim"))
		compare_clients(test, test->device);
	else if (succeeds(test, perfcntr_device_open(test->info->path, NULL, &other)))
		compare_clients(test, other);
	perfcntr_device_close(other);
}

struct stream_sums {
	uint64_t samples, lost, cycles, duration_ns;
};

static bool take_samples(struct test *test, struct span *span, struct perfcntr_block *block,
			 struct stream_sums *sums)
{
	while (sums->samples < STREAM_SAMPLES) {
		int count = perfcntr_counters_read_stream(span->counters, block, 5000 * MS);

		if (!succeeds(test, count))
			return false;
		if (!count)
			return verdict(test, false, "no sample came for 5 s");
		for (int i = 0; i < count; i++) {
			if (block->status[i])
				return verdict(test, false, "sample %" PRIu64 " has no count: %s",
					       sums->samples,
					       perfcntr_status_name(block->status[i]));
			sums->samples++;
			sums->lost += block->lost[i];
			sums->cycles += (uint64_t)block->values[i];
			sums->duration_ns += block->duration_ns[i];
		}
	}
	return true;
}

static void check_stream(struct test *test)
{
	struct perfcntr_stream_opts opts = { .size = sizeof(opts), .period_ns = STEP_NS };
	struct perfcntr_block *block = NULL;
	struct stream_sums sums = { 0 };
	struct span span;

	test->check = "stream";
	if (span_start(test, &span, test->device, &cycles, 1) &&
	    succeeds(test, perfcntr_block_new(1, STREAM_SAMPLES, &block)) &&
	    succeeds(test, perfcntr_counters_start_stream(span.counters, &opts)) &&
	    take_samples(test, &span, block, &sums) && span_read(test, &span))
		verdict(test,
			sums.cycles && sums.cycles <= span.counts[0] &&
				sums.duration_ns <= span.elapsed_ns &&
				sums.duration_ns >= STREAM_SAMPLES * STEP_NS / 2,
			"%" PRIu64 " samples (%" PRIu64 " lost) in %.1f ms hold %" PRIu64
			" of the %" PRIu64 " cycles read around them",
			sums.samples, sums.lost, (double)sums.duration_ns / MS, sums.cycles,
			span.counts[0]);
	perfcntr_block_free(block);
	perfcntr_counters_free(span.counters);
}

int self_test(struct perfcntr_device *device, const struct perfcntr_device_info *info)
{
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };
	struct test test = { .device = device, .info = info };

	perfcntr_chip_describe(info->chip, &chip);
	say("\nSelf-test\n");
	check_clock(&test);
	for (unsigned int group = 0; group < chip.num_groups; group++)
		check_group(&test, group);
	check_sharing(&test);
	check_stream(&test);

	say("\n%u passed, %u failed, %u skipped.\n", test.passed, test.failed, test.skipped);
	if (info->simulated)
		say("This GPU is simulated, so the result says nothing about hardware.\n");
	else
		say("Please send all of this output to perfcntr's maintainers, pass or fail.\n");
	return test.failed ? EXIT_FAILURE : 0;
}
