// SPDX-License-Identifier: MIT
#include <perfcntr.h>

#include "../../../kernel/sim/workload.h"
#include "../check.h"

#define SHORTEST_NS 100000ULL
#define MS 1000000ULL
#define YEAR_NS (MS * 1000 * 86400 * 365)

/* A moment in each phase, on a boundary, and long after the start. */
static const u64 moments[] = { 0,	  700 * MS,  1500 * MS,	      2000 * MS - SHORTEST_NS / 2,
			       2600 * MS, 3500 * MS, YEAR_NS + 123457 };

struct interval {
	struct perfcntr_workload from, to;
};

static struct interval interval_of(const struct perfcntr_chip *chip, const char *name, u64 seed,
				   u64 start_ns, u64 length_ns)
{
	struct interval interval;

	assert_int_equal(perfcntr_workload_init(&interval.from, chip, name, seed), 0);
	perfcntr_workload_advance(&interval.from, start_ns);
	interval.to = interval.from;
	perfcntr_workload_advance(&interval.to, start_ns + length_ns);
	return interval;
}

static u64 events(const struct interval *interval, const char *name)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	const struct perfcntr_chip *chip = interval->from.chip;
	int counter = perfcntr_chip_find_counter(chip, name);

	assert_int_equal(perfcntr_chip_describe_counter(chip, counter, &info), 0);
	return perfcntr_workload_count(&interval->to, info.group, info.id) -
	       perfcntr_workload_count(&interval->from, info.group, info.id);
}

static u64 events_on_a630(const char *workload, u64 seed, u64 start_ns, u64 ns, const char *name)
{
	struct interval interval =
		interval_of(perfcntr_table_chip_by_name("a630"), workload, seed, start_ns, ns);

	return events(&interval, name);
}

static void the_clock_is_exact(void **state)
{
	assert_int_equal(events_on_a630("scene", 1, 0, 5, "CP_ALWAYS_COUNT"), 3);
	assert_int_equal(events_on_a630("none", 1, 0, YEAR_NS, "CP_ALWAYS_COUNT"), YEAR_NS / 5 * 3);
}

static void without_a_workload_only_the_clock_runs(void **state)
{
	const struct perfcntr_chip *chip = perfcntr_table_chip_by_name("a740");
	struct interval interval = interval_of(chip, "none", 1, 0, 5000 * MS);
	struct perfcntr_counter_info info = { .size = sizeof(info) };

	for (int i = 0; !perfcntr_chip_describe_counter(chip, i, &info); i++)
		assert_int_equal(events(&interval, info.name),
				 strcmp(info.countable, "CP_ALWAYS_COUNT") ? 0 : 3000000000);
	assert_int_equal(perfcntr_workload_count(&interval.to, 0, 999), 0);
	assert_int_equal(perfcntr_workload_init(&interval.to, chip, "other", 1), -EINVAL);
}

static void counts_never_decrease_or_depend_on_the_steps(void **state)
{
	const struct perfcntr_chip *chip = perfcntr_table_chip_by_name("a690");
	u32 sp = perfcntr_chip_find_group(chip, "SP");
	struct interval whole = interval_of(chip, "scene", 7, 0, 9000 * MS);
	u64 previous = 0;

	for (u64 ns = 0, step = 0; ns < 9000 * MS; ns += step++ % 4 ? 1 : 99991) {
		u64 count;

		perfcntr_workload_advance(&whole.from, ns);
		count = perfcntr_workload_count(&whole.from, sp, 1);
		assert_in_range(count - previous, 0, SHORTEST_NS * 2 * max(chip->num_sp, 1U));
		previous = count;
	}
	perfcntr_workload_advance(&whole.from, 9000 * MS);
	assert_int_equal(events(&whole, "SP_ALU_WORKING_CYCLES"), 0);
}

static void a_seed_repeats_and_frames_vary(void **state)
{
	u64 frame = events_on_a630("scene", 1, 600 * MS, 16 * MS, "CP_BUSY_CYCLES");

	assert_int_equal(events_on_a630("scene", 1, 600 * MS, 16 * MS, "CP_BUSY_CYCLES"), frame);
	assert_int_not_equal(events_on_a630("scene", 2, 600 * MS, 16 * MS, "CP_BUSY_CYCLES"),
			     frame);
	assert_int_not_equal(events_on_a630("scene", 1, 616 * MS, 16 * MS, "CP_BUSY_CYCLES"),
			     frame);
}

static void tuning_removes_texture_stalls_and_keeps_the_work(void **state)
{
	const char *stalls = "SP_STALL_CYCLES_TP", *quads = "HLSQ_QUADS";

	assert_true(events_on_a630("scene", 1, 2000 * MS, 1250 * MS, stalls) >
		    4 * events_on_a630("tuned", 1, 2000 * MS, 1250 * MS, stalls));
	assert_int_equal(events_on_a630("scene", 1, 0, 2000 * MS, stalls),
			 events_on_a630("tuned", 1, 0, 2000 * MS, stalls));
	assert_int_equal(events_on_a630("scene", 1, 0, 4000 * MS, quads),
			 events_on_a630("tuned", 1, 0, 4000 * MS, quads));
}

static void check_counters(const struct interval *interval)
{
	static const char *const at_most[][2] = {
		{ "CP_BUSY_CYCLES", "CP_ALWAYS_COUNT" },
		{ "RB_BUSY_CYCLES", "CP_BUSY_CYCLES" },
		{ "SP_STALL_CYCLES_TP", "SP_BUSY_CYCLES" },
		{ "TP_L1_CACHELINE_MISSES", "TP_L1_CACHELINE_REQUESTS" },
		{ "TP_FLAG_CACHE_MISSES", "TP_FLAG_CACHE_REQUESTS" },
		{ "CCU_COLOR_BLOCK_HIT", "CCU_COLOR_BLOCKS" },
	};
	struct perfcntr_counter_info info = { .size = sizeof(info) };

	for (int i = 0; !perfcntr_chip_describe_counter(interval->to.chip, i, &info); i++)
		if (!events(interval, info.name) != !!strstr(info.name, "NEVER_COUNT"))
			fail_msg("%s on %s", info.name, interval->to.chip->name);
	for (size_t i = 0; i < ARRAY_SIZE(at_most); i++)
		assert_true(events(interval, at_most[i][0]) <= events(interval, at_most[i][1]));
}

static void every_countable_counts_in_the_shortest_sample(void **state)
{
	for (u32 chip = 0; chip < perfcntr_num_chips; chip++) {
		for (size_t i = 0; i < ARRAY_SIZE(moments); i++) {
			struct interval interval =
				interval_of(&perfcntr_chips[chip], chip % 2 ? "scene" : "tuned",
					    chip, moments[i], SHORTEST_NS);

			check_counters(&interval);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_clock_is_exact),
		cmocka_unit_test(without_a_workload_only_the_clock_runs),
		cmocka_unit_test(counts_never_decrease_or_depend_on_the_steps),
		cmocka_unit_test(a_seed_repeats_and_frames_vary),
		cmocka_unit_test(tuning_removes_texture_stalls_and_keeps_the_work),
		cmocka_unit_test(every_countable_counts_in_the_shortest_sample),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
