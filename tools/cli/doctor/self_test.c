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

enum outcome {
	PASSED,
	FAILED,
	SKIPPED,
};

/* The keys of the ranges. The others lie inside WHOLE. */
enum {
	WHOLE,
	STEPS,
	TOGETHER,
};

struct test {
	struct perfcntr_device *device;
	const struct perfcntr_device_info *info;
	char check[32];
	unsigned int outcomes[SKIPPED + 1];
	bool mostly_asleep;
	bool clock_stood_still;
};

/* A plan of one pass, and the results of one of its ranges. */
struct client {
	struct perfcntr_plan *plan;
	struct perfcntr_ranges *ranges;
	const char *const *names;
	size_t count;
	double counts[MAX_SLOTS];
	uint8_t status[MAX_SLOTS];
	uint64_t duration_ns;
};

/* Return: false, so that a check can end with it. */
static __attribute__((format(printf, 3, 4))) bool report(struct test *test, enum outcome outcome,
							 const char *format, ...)
{
	static const char *const words[] = { "ok", "FAIL", "skip" };
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	say("  %-4s  %-14s %s\n", words[outcome], test->check, text);
	fflush(stdout);
	test->outcomes[outcome]++;
	return false;
}

/* This and the client functions return false once they have failed the check. */
static bool succeeds(struct test *test, int result)
{
	return result >= 0 || report(test, FAILED, "%s", perfcntr_last_error());
}

static bool client_start(struct test *test, struct client *client, struct perfcntr_device *device,
			 const char *const *names, size_t count)
{
	*client = (struct client){ .names = names, .count = count };
	if (!succeeds(test, perfcntr_plan_new(device, NULL, names, count, NULL, &client->plan)))
		return false;
	if (perfcntr_plan_num_passes(client->plan) > 1)
		return report(test, FAILED, "%zu counters do not fit the slots that seemed free",
			      count);
	return succeeds(test, perfcntr_ranges_new(client->plan, &client->ranges)) &&
	       succeeds(test, perfcntr_ranges_begin_pass(client->ranges, 0)) &&
	       succeeds(test, perfcntr_ranges_begin(client->ranges, WHOLE));
}

/* Each step reads, which under KGSL is what keeps an idle GPU on. */
static bool client_wait(struct test *test, struct client *client, unsigned int steps)
{
	while (steps--) {
		if (!succeeds(test, perfcntr_ranges_begin(client->ranges, STEPS)))
			return false;
		perfcntr_device_sleep_until(test->device,
					    perfcntr_device_now(test->device) + STEP_NS);
		if (!succeeds(test, perfcntr_ranges_end(client->ranges)))
			return false;
	}
	return true;
}

static bool client_fetch(struct test *test, struct client *client, uint64_t key)
{
	struct perfcntr_range_info range = { .size = sizeof(range) };
	int row = perfcntr_ranges_find(client->ranges, key);

	if (!succeeds(test, row))
		return false;
	perfcntr_ranges_describe(client->ranges, row, &range);
	perfcntr_ranges_get(client->ranges, row, client->counts, client->status);
	client->duration_ns = range.duration_ns;
	for (size_t i = 0; i < client->count; i++)
		if (client->status[i])
			return report(test, FAILED, "%s has no count: %s", client->names[i],
				      perfcntr_status_name(client->status[i]));
	return true;
}

/* Gives up the slots, and fetches what was counted since the start. */
static bool client_stop(struct test *test, struct client *client)
{
	return succeeds(test, perfcntr_ranges_end(client->ranges)) &&
	       succeeds(test, perfcntr_ranges_end_pass(client->ranges)) &&
	       client_fetch(test, client, WHOLE);
}

/* Return: a bit for each slot whose select does not read back. Only a slot in use can tell. */
static uint32_t unverifiable_slots(struct test *test, unsigned int group, unsigned int num_slots)
{
	uint32_t slots = 0;

	for (unsigned int i = 0; i < num_slots; i++) {
		struct perfcntr_slot_info slot = { .size = sizeof(slot) };

		if (!perfcntr_device_describe_slot(test->device, group, i, &slot))
			slots |= (uint32_t)slot.unverifiable << i;
	}
	return slots;
}

static void client_print(const struct client *client, uint32_t unverifiable)
{
	struct perfcntr_planned_counter counter = { .size = sizeof(counter) };

	for (size_t i = 0; client->duration_ns && i < client->count; i++) {
		size_t output = 0;

		perfcntr_plan_describe_counter(client->plan, 0, i, &counter);
		while (output + 1 < client->count &&
		       strcmp(client->names[output], counter.name) != 0)
			output++;
		say("          slot %-2u %-50s ", counter.slot, counter.name);
		if (client->status[output])
			say("%s", perfcntr_status_name(client->status[output]));
		else
			say("%.0f", client->counts[output]);
		say("%s\n", unverifiable >> counter.slot & 1 ? " (select not read back)" : "");
	}
}

static void client_free(struct client *client)
{
	perfcntr_ranges_free(client->ranges);
	perfcntr_plan_free(client->plan);
}

/* The cycle counter stops while the GPU sleeps, so no rate is too low unless it had work. */
static void judge_clock(struct test *test, const struct client *client)
{
	double top = test->info->max_freq_hz ? (double)test->info->max_freq_hz : ANY_MAX_FREQ_HZ;
	double count = client->counts[0], busy = client->counts[1];
	double hz = count * 1e9 / (double)client->duration_ns;
	enum outcome outcome = hz <= top * 1.25 ? PASSED : FAILED;

	if (!count)
		outcome = busy ? FAILED : SKIPPED;
	test->mostly_asleep = outcome != FAILED && hz < top / 100;
	test->clock_stood_still = outcome == SKIPPED;
	report(test, outcome, "%.0f cycles (%.0f busy) in %.1f ms is %.1f MHz%s; %s %.0f MHz",
	       count, busy, (double)client->duration_ns / MS, hz / 1e6,
	       test->mostly_asleep ? ", as of a GPU that sleeps" : "",
	       test->info->max_freq_hz ? "the top frequency is" : "no Adreno reaches", top / 1e6);
}

static void check_clock(struct test *test)
{
	const char *const names[] = { cycles, "CP_BUSY_CYCLES" };
	struct client client;

	strcpy(test->check, "clock");
	if (client_start(test, &client, test->device, names, ARRAY_SIZE(names)) &&
	    client_wait(test, &client, CLOCK_STEPS) && client_stop(test, &client))
		judge_clock(test, &client);
	client_free(&client);
}

struct group_survey {
	unsigned int num_free;
	unsigned int num_held;
	int held[MAX_SLOTS]; /* the counters that others have selected */
};

static struct group_survey survey_group(struct test *test, unsigned int group,
					unsigned int num_slots)
{
	struct group_survey survey = { 0 };

	for (unsigned int i = 0; i < num_slots; i++) {
		struct perfcntr_slot_info slot = { .size = sizeof(slot) };

		if (perfcntr_device_describe_slot(test->device, group, i, &slot) || slot.reserved)
			continue;
		survey.num_free += !slot.used;
		if (slot.used && slot.counter >= 0)
			survey.held[survey.num_held++] = slot.counter;
	}
	return survey;
}

/*
 * Fills every free slot, so that each select and each counter register is tried. A full group is
 * read as it is: KGSL keeps its bus group so.
 */
static void check_group(struct test *test, unsigned int index)
{
	struct perfcntr_group_info group = { .size = sizeof(group) };
	struct perfcntr_counter_info counters[MAX_SLOTS];
	const char *names[MAX_SLOTS];
	unsigned int count, moved = 0;
	struct group_survey survey;
	uint32_t unverifiable;
	struct client client;
	bool waited;

	perfcntr_chip_describe_group(test->info->chip, index, &group);
	snprintf(test->check, sizeof(test->check), "group %s", group.name);
	survey = survey_group(test, index, group.num_slots);
	count = survey.num_free ? survey.num_free : survey.num_held;
	if (count > group.num_counters)
		count = group.num_counters;
	if (!count) {
		report(test, SKIPPED, "no slot is free");
		return;
	}
	for (unsigned int i = 0; i < count; i++) {
		/* Countable 0 last: it needs no select, and KGSL refuses it in a540's RBBM. */
		unsigned int counter = group.first_counter + (i + 1) % group.num_counters;

		counters[i].size = sizeof(counters[i]);
		perfcntr_chip_describe_counter(
			test->info->chip, survey.num_free ? counter : (unsigned int)survey.held[i],
			&counters[i]);
		names[i] = counters[i].name;
	}
	waited = client_start(test, &client, test->device, names, count) &&
		 client_wait(test, &client, 2);
	unverifiable = unverifiable_slots(test, index, group.num_slots);
	if (waited && client_stop(test, &client)) {
		for (unsigned int i = 0; i < count; i++)
			moved += client.counts[i] > 0;
		report(test, PASSED, "%u of %u slots %s and read; %u saw events", count,
		       group.num_slots, survey.num_free ? "programmed" : "shared", moved);
	}
	client_print(&client, unverifiable);
	client_free(&client);
}

/*
 * Counts that contradict each other always fail. No cycles at all may just mean that the GPU slept.
 */
static enum outcome judge_cycles(const struct test *test, bool consistent, bool advanced)
{
	if (consistent && !advanced && test->mostly_asleep)
		return SKIPPED;
	return consistent && advanced ? PASSED : FAILED;
}

static void compare_clients(struct test *test, struct perfcntr_device *other)
{
	struct client first, second = { 0 };
	bool measured = client_start(test, &first, test->device, &cycles, 1) &&
			succeeds(test, perfcntr_ranges_begin(first.ranges, TOGETHER)) &&
			client_start(test, &second, other, &cycles, 1) &&
			client_wait(test, &second, 2) && client_stop(test, &second) &&
			succeeds(test, perfcntr_ranges_end(first.ranges)) &&
			client_wait(test, &first, 2) && client_stop(test, &first);
	double all = first.counts[0], part = second.counts[0];

	if (measured && client_fetch(test, &first, TOGETHER)) {
		double together = first.counts[0];

		report(test, judge_cycles(test, part <= together, part && together < all),
		       "one client saw %.0f of another's %.0f cycles, which went on to %.0f", part,
		       together, all);
	}
	client_free(&second);
	client_free(&first);
}

static void check_sharing(struct test *test, const char *spec)
{
	struct perfcntr_device *other = NULL;

	strcpy(test->check, "sharing");
	/* Each opening of the library's simulator is a GPU of its own. */
	if (!(test->info->capabilities & PERFCNTR_CAN_SHARE) || !strcmp(test->info->backend, "sim"))
		compare_clients(test, test->device);
	else if (succeeds(test, perfcntr_device_open(spec, NULL, &other)))
		compare_clients(test, other);
	perfcntr_device_close(other);
}

struct stream_sums {
	uint64_t samples, lost, duration_ns;
	double cycles;
};

static bool take_samples(struct test *test, struct perfcntr_counters *counters,
			 struct perfcntr_block *block, struct stream_sums *sums)
{
	while (sums->samples < STREAM_SAMPLES) {
		int count = perfcntr_counters_read_stream(counters, block, 5000 * MS);

		if (!succeeds(test, count))
			return false;
		if (!count)
			return report(test, FAILED, "no sample came for 5 s");
		for (int i = 0; i < count; i++) {
			if (block->status[i])
				return report(test, FAILED, "sample %" PRIu64 " has no count: %s",
					      sums->samples,
					      perfcntr_status_name(block->status[i]));
			sums->samples++;
			sums->lost += block->lost[i];
			sums->cycles += block->values[i];
			sums->duration_ns += block->duration_ns[i];
		}
	}
	return true;
}

static void judge_stream(struct test *test, const struct stream_sums *sums,
			 const struct client *around)
{
	double all = around->counts[0];
	bool timely = sums->duration_ns <= around->duration_ns &&
		      sums->duration_ns >= STREAM_SAMPLES * STEP_NS / 2;

	report(test, judge_cycles(test, timely && sums->cycles <= all, sums->cycles > 0),
	       "%" PRIu64 " samples (%" PRIu64
	       " lost) in %.1f ms hold %.0f of the %.0f cycles read around them",
	       sums->samples, sums->lost, (double)sums->duration_ns / MS, sums->cycles, all);
}

static void check_stream(struct test *test)
{
	struct perfcntr_stream_opts opts = { .size = sizeof(opts), .period_ns = STEP_NS };
	struct perfcntr_counters *counters = NULL;
	struct perfcntr_block *block = NULL;
	struct stream_sums sums = { 0 };
	struct client around;

	strcpy(test->check, "stream");
	if (client_start(test, &around, test->device, &cycles, 1) &&
	    succeeds(test, perfcntr_counters_new(test->device, &cycles, 1, &counters)) &&
	    succeeds(test, perfcntr_block_new(1, STREAM_SAMPLES, &block)) &&
	    succeeds(test, perfcntr_counters_start_stream(counters, &opts)) &&
	    take_samples(test, counters, block, &sums) && client_stop(test, &around))
		judge_stream(test, &sums, &around);
	perfcntr_block_free(block);
	perfcntr_counters_free(counters);
	client_free(&around);
}

int self_test(struct perfcntr_device *device, const struct perfcntr_device_info *info,
	      const char *spec)
{
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };
	struct test test = { .device = device, .info = info };

	perfcntr_chip_describe(info->chip, &chip);
	say("\nSelf-test\n");
	check_clock(&test);
	for (unsigned int group = 0; group < chip.num_groups; group++)
		check_group(&test, group);
	check_sharing(&test, spec);
	check_stream(&test);

	say("\n%u passed, %u failed, %u skipped.\n", test.outcomes[PASSED], test.outcomes[FAILED],
	    test.outcomes[SKIPPED]);
	if (test.clock_stood_still)
		say("No cycle was counted: the GPU slept, or it does not count. To tell which, run this\n"
		    "again while something draws.\n");
	if (info->simulated)
		say("This GPU is simulated, so the result says nothing about hardware.\n");
	else
		say("Please send all of this output to perfcntr's maintainers, pass or fail.\n");
	return test.outcomes[FAILED] ? EXIT_FAILURE : 0;
}
