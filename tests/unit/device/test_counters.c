// SPDX-License-Identifier: MIT
#include "fixture.h"

struct watch {
	struct perfcntr_counters *counters;
	struct perfcntr_reading last[4];
};

static struct watch watch(struct perfcntr_counters *counters)
{
	struct watch made = { .counters = counters };

	assert_ok(perfcntr_counters_read(counters, made.last, NULL));
	return made;
}

/* Reads again, and checks what one counter did since the last time. */
static void expect(struct watch *watched, size_t index, enum perfcntr_status status, uint64_t count)
{
	struct watch now = watch(watched->counters);
	uint64_t gained = 0;

	assert_int_equal(perfcntr_reading_delta(&watched->last[index], &now.last[index], &gained),
			 status);
	assert_int_equal(gained, count);
	assert_true(now.last[index].total >= watched->last[index].total);
	*watched = now;
}

static struct perfcntr_slot_info slot_info(const char *group, unsigned int slot)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };
	struct perfcntr_slot_info described = { .size = sizeof(described) };

	assert_ok(perfcntr_device_describe(device, &info));
	assert_ok(perfcntr_device_describe_slot(device, perfcntr_chip_find_group(info.chip, group),
						slot, &described));
	return described;
}

static void cycles_follow_the_clock(void **state)
{
	struct watch cycles;

	open_device("a830");
	cycles = watch(RESERVE("CP_ALWAYS_COUNT"));
	wait_for(10000 * MS);
	expect(&cycles, 0, PERFCNTR_OK, 6000000000);
}

static void read_survives_carry_between_halves_without_a_latch(void **state)
{
	struct watch busy;

	open_device("a630");
	busy = watch(RESERVE("SP_BUSY_CYCLES"));
	inject("latch 0");
	inject(COUNT_SP_BUSY "0xffffffff");
	inject("creep 1");
	/* Torn, it would be 0x1ffffffff. */
	expect(&busy, 0, PERFCNTR_OK, 0x100000000);
}

static void each_fault_marks_one_interval_and_counting_resumes(void **state)
{
	static const struct {
		const char *fault;
		enum perfcntr_status status;
	} cases[] = { { "reset", PERFCNTR_RESET },
		      { "zero", PERFCNTR_RESET },
		      { "steal SP 23 7", PERFCNTR_STOLEN } };
	struct watch alu;

	open_device("a630");
	alu = watch(RESERVE("SP_ALU_WORKING_CYCLES"));
	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		wait_for(100 * MS);
		inject(COUNT_SP_ALU "500");
		expect(&alu, 0, PERFCNTR_OK, 500);
		inject(cases[i].fault);
		/* More than before, so the value alone does not give the fault away. */
		inject(COUNT_SP_ALU "9000");
		expect(&alu, 0, cases[i].status, 0);
	}
	inject(COUNT_SP_ALU "42");
	expect(&alu, 0, PERFCNTR_OK, 42);
}

static void clearing_is_seen_from_the_first_moment(void **state)
{
	struct watch clock;

	open_device("a630");
	clock = watch(RESERVE("CP_ALWAYS_COUNT"));
	wait_for(2 * MS);
	inject("zero");
	wait_for(5 * MS);
	expect(&clock, 0, PERFCNTR_RESET, 0);
}

static void a_cleared_select_that_reads_right_is_still_a_reset(void **state)
{
	struct watch busy;

	open_device("a630");
	busy = watch(RESERVE("SP_BUSY_CYCLES"));
	inject("reset");
	expect(&busy, 0, PERFCNTR_RESET, 0);
}

static void theft_spares_the_other_counters(void **state)
{
	struct watch both;

	open_device("a630");
	both = watch(RESERVE("SP_BUSY_CYCLES", "SP_ALU_WORKING_CYCLES"));
	inject("steal SP 23 7");
	inject(COUNT_SP_ALU "11");
	expect(&both, 1, PERFCNTR_OK, 11);
}

static void a_select_that_never_reads_back_counts_and_is_flagged(void **state)
{
	struct watch alu, lrz;

	open_device("a740");
	inject("mute SP 0");
	inject("mute LRZ 0xdeafbead");
	alu = watch(RESERVE("SP_ALU_WORKING_CYCLES", "TP_STALL_CYCLES_UCHE"));
	lrz = watch(RESERVE("LRZ_BUSY_CYCLES"));
	inject(COUNT_SP_ALU "77");
	inject("count LRZ 0 5");
	wait_for(100 * MS);
	expect(&alu, 0, PERFCNTR_OK, 77);
	expect(&lrz, 0, PERFCNTR_OK, 5);
	assert_true(slot_info("SP", 23).unverifiable);
	assert_true(slot_info("LRZ", 3).unverifiable);
	assert_true(slot_info("TP", 11).used);
	assert_false(slot_info("TP", 11).unverifiable);
}

static void sleep_is_never_reported_as_zero(void **state)
{
	struct watch busy;

	open_device("a630");
	busy = watch(RESERVE("SP_BUSY_CYCLES"));
	inject("sleep");
	expect(&busy, 0, PERFCNTR_ASLEEP, 0);
	expect(&busy, 0, PERFCNTR_ASLEEP, 0);
	inject("wake");
	expect(&busy, 0, PERFCNTR_ASLEEP, 0);
	inject(COUNT_SP_BUSY "3");
	expect(&busy, 0, PERFCNTR_OK, 3);
}

static void unsafe_groups_wait_for_an_idle_gpu(void **state)
{
	struct watch both;

	open_device("a630");
	inject("busy");
	both = watch(RESERVE("SP_ALU_WORKING_CYCLES", "CP_ALWAYS_COUNT"));
	wait_for(MS);
	expect(&both, 1, PERFCNTR_OK, 600000);
	expect(&both, 0, PERFCNTR_LOST, 0);
	inject("idle");
	expect(&both, 0, PERFCNTR_LOST, 0);
	inject("busy");
	inject(COUNT_SP_ALU "8");
	expect(&both, 0, PERFCNTR_OK, 8);
}

static void a_slot_that_waits_after_a_wake_is_no_longer_asleep(void **state)
{
	struct watch alu;

	open_device("a630,at=10ms:sleep,at=20ms:busy,at=30ms:wake");
	alu = watch(RESERVE("SP_ALU_WORKING_CYCLES"));
	wait_for(50 * MS);
	expect(&alu, 0, PERFCNTR_ASLEEP, 0);
	wait_for(50 * MS);
	expect(&alu, 0, PERFCNTR_LOST, 0);
	inject("idle");
	expect(&alu, 0, PERFCNTR_LOST, 0);
	inject(COUNT_SP_ALU "8");
	expect(&alu, 0, PERFCNTR_OK, 8);
}

static void twins_with_one_select_offset_count_apart(void **state)
{
	struct watch render, binning;

	open_device("a740");
	render = watch(RESERVE("TSE_BUSY_CYCLES"));
	binning = watch(RESERVE("BV_TSE.TSE_INPUT_PRIM"));
	assert_int_equal(slot_info("TSE", 3).select, slot_info("BV_TSE", 3).select);
	inject("count TSE 0 5");
	inject("count BV_TSE 6 70");
	expect(&render, 0, PERFCNTR_OK, 5);
	expect(&binning, 0, PERFCNTR_OK, 70);
}

static void a_countable_takes_one_slot_from_the_top(void **state)
{
	open_device("a630");
	RESERVE("SP_BUSY_CYCLES", "perf_sp_busy_cycles");
	RESERVE("SP.SP_BUSY_CYCLES");
	assert_true(slot_info("SP", 23).used);
	assert_false(slot_info("SP", 22).used);
	perfcntr_counters_free(sets[--num_sets]);
	assert_true(slot_info("SP", 23).used);
	perfcntr_counters_free(sets[--num_sets]);
	assert_false(slot_info("SP", 23).used);
}

static void a_full_group_is_named_and_nothing_is_left_reserved(void **state)
{
	const char *names[] = { "SP_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_STALL_CYCLES_UCHE" };
	struct perfcntr_counters *refused = NULL;

	open_device("a630");
	RESERVE("VSC_BUSY_CYCLES");
	assert_int_equal(perfcntr_counters_new(device, names, 3, &refused), -EBUSY);
	assert_error_has("group VSC is full (2 slots");
	assert_error_has("1 held by test_counters (");
	assert_null(refused);
	assert_false(slot_info("SP", 23).used);
	assert_false(slot_info("VSC", 0).used);
}

static void bad_specs_and_faults_name_the_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "sim:a999", "a999" },
		{ "sim,seed=-1", "seed=-1" },
		{ "sim,clock=fast", "clock=fast" },
		{ "sim,virtual", "'virtual' needs a value" },
		{ "sim,workload=game", "'game'" },
		{ "sim,at=5:reset", "500ms:reset" },
		{ "sim,at=5ms:melt", "'melt'" },
		{ "sim,at=5ms:steal:SP:12:1", "steal:SP:12:1" },
		{ "sim,at=5ms:reset:now", "reset:now" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		assert_int_equal(perfcntr_device_open(cases[i][0], NULL, &device), -EINVAL);
		assert_error_has(cases[i][1]);
	}
}

static void structs_may_be_longer_or_shorter(void **state)
{
	struct {
		struct perfcntr_open_opts opts;
		uint64_t future;
	} longer = { .opts.size = sizeof(longer), .future = 1 };
	struct perfcntr_device_info shorter = {
		.size = offsetof(struct perfcntr_device_info, backend),
	};

	assert_int_equal(perfcntr_device_open("sim", &longer.opts, &device), -E2BIG);
	longer.future = 0;
	assert_ok(perfcntr_device_open("sim", &longer.opts, &device));
	assert_ok(perfcntr_device_describe(device, &shorter));
	assert_string_equal(shorter.path, "sim");
	assert_null(shorter.backend);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_DEVICE(cycles_follow_the_clock),
		ON_DEVICE(read_survives_carry_between_halves_without_a_latch),
		ON_DEVICE(each_fault_marks_one_interval_and_counting_resumes),
		ON_DEVICE(clearing_is_seen_from_the_first_moment),
		ON_DEVICE(a_cleared_select_that_reads_right_is_still_a_reset),
		ON_DEVICE(theft_spares_the_other_counters),
		ON_DEVICE(a_select_that_never_reads_back_counts_and_is_flagged),
		ON_DEVICE(sleep_is_never_reported_as_zero),
		ON_DEVICE(unsafe_groups_wait_for_an_idle_gpu),
		ON_DEVICE(a_slot_that_waits_after_a_wake_is_no_longer_asleep),
		ON_DEVICE(twins_with_one_select_offset_count_apart),
		ON_DEVICE(a_countable_takes_one_slot_from_the_top),
		ON_DEVICE(a_full_group_is_named_and_nothing_is_left_reserved),
		ON_DEVICE(bad_specs_and_faults_name_the_cause),
		ON_DEVICE(structs_may_be_longer_or_shorter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
