// SPDX-License-Identifier: MIT
/* The msm back end, in the cases that a real kernel does not produce on demand. */
#include "backend/drm/drm.h"
#include "backend/node.h"
#include "../check.h"
#include "fake_msm.h"

#define A630 0x06030002
#define A740 0x43050a01
#define A750 0x43051401
#define A840 0x44050a01

static struct perfcntr_device *device;
static struct perfcntr_block *block;

static int open_device(void)
{
	u32 chip_id;

	return perfcntr_msm_open(fake.node, &chip_id, &device);
}

static int set_up(void **state)
{
	fake_reset(A630);
	return open_device() || perfcntr_block_new(2, 4096, &block);
}

static void change_chip(u32 chip_id)
{
	perfcntr_device_close(device);
	fake_reset(chip_id);
	assert_ok(open_device());
}

static int tear_down(void **state)
{
	perfcntr_block_free(block);
	perfcntr_device_close(device);
	return fake.period_ns != 0;
}

#define NAMES(...) (const char *[]){ __VA_ARGS__ }, ARRAY_SIZE(((const char *[]){ __VA_ARGS__ }))

static struct perfcntr_counters *claim(const char *const *names, size_t count)
{
	struct perfcntr_counters *counters = NULL;

	assert_ok(perfcntr_counters_new(device, names, count, &counters));
	return counters;
}

static int group_index(const char *name)
{
	return perfcntr_chip_find_group(device->chip, name);
}

static u64 weight(const char *group, u32 id)
{
	return 1000 * group_index(group) + id + 1;
}

struct snapshot {
	struct perfcntr_reading readings[4];
	uint64_t time_ns;
};

static struct snapshot take(struct perfcntr_counters *counters)
{
	struct snapshot snapshot;

	assert_ok(perfcntr_counters_read(counters, snapshot.readings, &snapshot.time_ns));
	return snapshot;
}

/* The GPU's clock has steps of 52 ns, so times are rounded to the microseconds that count. */
static u64 to_us(u64 ns)
{
	return (ns + 500) / 1000;
}

static void assert_counted(struct snapshot from, struct snapshot to, u32 index, u64 per_us)
{
	uint64_t count = 0;

	assert_ok(perfcntr_reading_delta(&from.readings[index], &to.readings[index], &count));
	assert_true(to.time_ns > from.time_ns);
	assert_int_equal(count, per_us * to_us(to.time_ns - from.time_ns));
}

static void assert_gap(struct snapshot from, struct snapshot to, enum perfcntr_status cause)
{
	uint64_t count;

	assert_int_equal(perfcntr_reading_delta(from.readings, to.readings, &count), cause);
	assert_true(to.readings[0].total >= from.readings[0].total);
}

static void start(struct perfcntr_counters *counters, u64 period_ns, size_t capacity)
{
	struct perfcntr_stream_opts opts = {
		.size = sizeof(opts),
		.period_ns = period_ns,
		.capacity = capacity,
	};

	assert_ok(perfcntr_counters_start_stream(counters, &opts));
}

static void counts_are_exact_in_the_order_named(void **state)
{
	struct perfcntr_counters *counters =
		claim(NAMES("SP_ALU_WORKING_CYCLES", "CP_ALWAYS_COUNT", "SP_BUSY_CYCLES",
			    "SP_ALU_WORKING_CYCLES"));
	struct snapshot first = take(counters), last;

	fake_pass(30 * MS, true);
	last = take(counters);
	assert_counted(first, last, 0, weight("SP", 1));
	assert_counted(first, last, 1, weight("CP", 0));
	assert_counted(first, last, 2, weight("SP", 0));
	assert_counted(first, last, 3, weight("SP", 1));
	assert_false(device->capabilities & (PERFCNTR_CAN_READ_NOW | PERFCNTR_CAN_SHARE));
	perfcntr_counters_free(counters);
}

static void a8xx_has_its_own_ids_and_gets_no_job(void **state)
{
	struct perfcntr_counters *counters;
	struct snapshot first, last;

	change_chip(A840);
	counters = claim(NAMES("CP_ALWAYS_COUNT", "BV_SP.SP_BUSY_CYCLES"));
	first = take(counters);
	last = take(counters);
	assert_counted(first, last, 0, weight("CP", 1));
	assert_counted(first, last, 1, weight("BV_SP", 1));
	assert_int_equal(fake.jobs, 0);
	perfcntr_counters_free(counters);
}

static void a_read_gives_a_record_from_after_the_call(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));

	for (u64 wait = 0; wait < 100 * MS; wait = wait * 2 + 300001) {
		u64 called, time_ns;

		fake_pass(wait, true);
		called = fake.now;
		time_ns = take(counters).time_ns;
		assert_in_range(time_ns, called, fake.now + 100);
		assert_in_range(fake.now, called, called + 3 * MS);
	}
	perfcntr_counters_free(counters);
}

static void nothing_is_subtracted_across_a_suspend(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters), woken;

	/* By the end, the counter is far beyond its value from before the suspend. */
	fake_pass(100 * MS, false);
	fake_pass(500 * MS, true);
	woken = take(counters);
	assert_gap(first, woken, PERFCNTR_ASLEEP);
	assert_in_range(woken.time_ns, fake.now - 2 * MS, fake.now + 100);
	assert_counted(woken, take(counters), 0, weight("SP", 0));
	perfcntr_counters_free(counters);
}

static void a_full_kernel_buffer_is_reported_as_lost(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters), second;

	fake_pass(9000 * MS, true);
	second = take(counters);
	assert_counted(first, second, 0, weight("SP", 0));
	fake_pass(60000 * MS, true);
	assert_gap(second, take(counters), PERFCNTR_LOST);
	perfcntr_counters_free(counters);
}

static void waiting_on_the_device_keeps_the_gpu_awake_and_loses_nothing(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters);

	assert_ok(perfcntr_device_sleep_until(device, fake.now + 60000 * MS));
	assert_counted(first, take(counters), 0, weight("SP", 0));
	perfcntr_counters_free(counters);
	assert_int_equal(fake.suspends, 0);
	assert_ok(perfcntr_device_sleep_until(device, fake.now + 100 * MS));
	assert_false(fake.awake);
}

static void a_caller_who_waits_elsewhere_can_keep_the_gpu_awake(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters);

	for (int i = 0; i < 50; i++) {
		fake_pass(20 * MS, false);
		assert_ok(perfcntr_device_sleep_until(device, 0));
	}
	assert_counted(first, take(counters), 0, weight("SP", 0));
	perfcntr_counters_free(counters);
}

static void a_silent_gpu_is_asleep_and_blocks_nobody(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters), silent, resumed;

	fake.stuck = true;
	silent = take(counters);
	assert_gap(first, silent, PERFCNTR_ASLEEP);
	start(counters, 50 * MS, 0);
	assert_int_equal(perfcntr_counters_read_stream(counters, block, -1), 1);
	assert_int_equal(block->status[0], PERFCNTR_ASLEEP);
	assert_true(fake.now < first.time_ns + 3000 * MS);

	fake.stuck = false;
	resumed = take(counters);
	assert_gap(silent, resumed, PERFCNTR_ASLEEP);
	assert_counted(resumed, take(counters), 0, weight("SP", 0));
	perfcntr_counters_free(counters);
}

static void assert_samples(u32 count, u64 period_ns, u64 per_us)
{
	for (u32 i = 0; i < count; i++) {
		assert_ok(block->status[i]);
		assert_int_equal(block->lost[i], 0);
		assert_int_equal(to_us(block->duration_ns[i]), to_us(period_ns));
		assert_int_equal((u64)block->values[i], per_us * to_us(period_ns));
	}
}

/* Records of 24 bytes do not divide the kernel's ring, which the fastest stream goes round. */
static void streams_are_exact_at_every_period(void **state)
{
	static const u64 periods[] = { MS / 10, MS, 3 * MS, 10 * MS, 1000 * MS };

	for (size_t i = 0; i < ARRAY_SIZE(periods); i++) {
		struct perfcntr_counters *counters = claim(NAMES("SP_ALU_WORKING_CYCLES"));

		start(counters, periods[i], 0);
		for (u64 end = fake.now + 12000 * MS; fake.now < end;) {
			int count = perfcntr_counters_read_stream(counters, block, -1);

			assert_true(count > 0);
			assert_samples(count, periods[i], weight("SP", 1));
		}
		perfcntr_counters_free(counters);
	}
}

static void a_slow_reader_loses_samples_but_no_counts(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));

	start(counters, 10 * MS, 7);
	fake_pass(205 * MS, true);
	assert_int_equal(perfcntr_counters_read_stream(counters, block, 0), 7);
	assert_samples(7, 10 * MS, weight("SP", 0));
	assert_true(perfcntr_counters_read_stream(counters, block, -1) > 0);
	assert_int_equal(block->lost[0], 13);
	assert_int_equal((u64)block->values[0], weight("SP", 0) * 140000);
	perfcntr_counters_free(counters);
}

static void stopping_adds_a_last_short_sample(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));

	start(counters, 3600000 * MS, 0);
	assert_int_equal(perfcntr_counters_read_stream(counters, block, 41 * MS), 0);
	assert_ok(perfcntr_counters_stop_stream(counters));
	assert_int_equal(perfcntr_counters_read_stream(counters, block, -1), 1);
	assert_samples(1, 42 * MS, weight("SP", 0));
	assert_int_equal(perfcntr_counters_read_stream(counters, block, -1), 0);
	perfcntr_counters_free(counters);
}

static void a_set_that_adds_no_counter_disturbs_nobody(void **state)
{
	struct perfcntr_counters *outer = claim(NAMES("SP_BUSY_CYCLES", "TP_BUSY_CYCLES"));
	struct snapshot first = take(outer), inner_first;
	struct perfcntr_counters *inner = claim(NAMES("TP_BUSY_CYCLES"));

	inner_first = take(inner);
	assert_counted(inner_first, take(inner), 0, weight("TP", 0));
	perfcntr_counters_free(inner);
	assert_counted(first, take(outer), 0, weight("SP", 0));
	assert_int_equal(fake.streams_opened, 1);
	perfcntr_counters_free(outer);
}

static void a_set_with_new_counters_costs_the_others_one_gap(void **state)
{
	struct perfcntr_counters *old = claim(NAMES("SP_BUSY_CYCLES")), *new;
	struct snapshot first = take(old), second, other;

	fake.close_delay_ns = 20 * MS;
	new = claim(NAMES("CP_ALWAYS_COUNT"));
	second = take(old);
	other = take(new);
	assert_gap(first, second, PERFCNTR_LOST);
	assert_counted(second, take(old), 0, weight("SP", 0));
	perfcntr_counters_free(old);
	assert_counted(other, take(new), 0, weight("CP", 0));
	perfcntr_counters_free(new);
}

static void assert_claim_fails(const char *const *names, size_t count, const char *message)
{
	struct perfcntr_counters *counters;

	assert_int_equal(perfcntr_counters_new(device, names, count, &counters), -EBUSY);
	assert_error_has(message);
}

static void a_full_group_leaves_running_sets_alone(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("VSC_BUSY_CYCLES"));
	struct snapshot first = take(counters);

	assert_claim_fails(NAMES("VSC_WORKING_CYCLES", "VSC_EOT_NUM"), "VSC_EOT_NUM: group VSC");
	assert_counted(first, take(counters), 0, weight("VSC", 0));
	perfcntr_counters_free(counters);
}

static void slots_that_other_programs_reserved_are_shown_and_refused(void **state)
{
	fake.reserved[group_index("SP")] = 22;
	for (u32 slot = 0; slot < 24; slot++) {
		struct perfcntr_slot_info info = { .size = sizeof(info) };

		assert_ok(perfcntr_device_describe_slot(device, group_index("SP"), slot, &info));
		assert_int_equal(info.used, slot >= 1 && slot <= 22);
	}
	assert_claim_fails(NAMES("SP_BUSY_CYCLES", "SP_ALU_WORKING_CYCLES"), "another program");
	perfcntr_counters_free(claim(NAMES("SP_BUSY_CYCLES")));
}

static void sets_go_on_after_a_claim_meets_a_late_reservation(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters), second;

	fake.reserved[group_index("VSC")] = 2;
	assert_claim_fails(NAMES("TP_BUSY_CYCLES", "VSC_EOT_NUM"), "VSC_EOT_NUM: group VSC");
	second = take(counters);
	assert_gap(first, second, PERFCNTR_LOST);
	assert_counted(second, take(counters), 0, weight("SP", 0));
	perfcntr_counters_free(counters);
}

static void another_programs_stream_is_named_as_the_cause(void **state)
{
	fake.foreign_stream_until = U64_MAX;
	assert_claim_fails(NAMES("SP_BUSY_CYCLES"), "another program is measuring");
}

static void a_smaller_buffer_is_taken_when_memory_is_short(void **state)
{
	struct perfcntr_counters *counters;

	fake.max_buffer_shift = 16;
	counters = claim(NAMES("SP_BUSY_CYCLES"));
	start(counters, MS / 10, 0);
	assert_true(perfcntr_counters_read_stream(counters, block, -1) > 0);
	assert_samples(block->num_samples, MS / 10, weight("SP", 0));
	perfcntr_counters_free(counters);
}

static void a_stolen_select_spoils_one_interval_of_one_counter(void **state)
{
	struct perfcntr_counters *counters =
		claim(NAMES("SP_BUSY_CYCLES", "SP_ALU_WORKING_CYCLES"));
	struct snapshot first = take(counters), second;

	fake_steal("SP", 22, 9);
	fake_pass(30 * MS, true);
	second = take(counters);
	assert_gap(first, second, PERFCNTR_STOLEN);
	assert_counted(first, second, 1, weight("SP", 1));
	assert_counted(second, take(counters), 0, weight("SP", 0));
	perfcntr_counters_free(counters);
}

static void a_rival_in_lower_slots_spoils_nothing(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters);

	fake_steal("SP", 22, 9);
	assert_counted(first, take(counters), 0, weight("SP", 0));
	perfcntr_counters_free(counters);
}

static void twins_that_share_a_select_are_told_apart(void **state)
{
	struct perfcntr_counters *counters;
	struct snapshot first, second;

	change_chip(A740);
	counters = claim(NAMES("BV_LRZ.LRZ_BUSY_CYCLES", "LRZ_STARVE_CYCLES_RAS"));
	first = take(counters);
	fake_steal("BV_LRZ", 3, 1);
	second = take(counters);
	assert_gap(first, second, PERFCNTR_STOLEN);
	assert_counted(first, second, 1, weight("LRZ", 1));
	assert_counted(second, take(counters), 0, weight("BV_LRZ", 0));
	perfcntr_counters_free(counters);
}

/* The thefts fall at every phase of the checks, with and without a backlog before our jobs. */
static void no_sample_beside_a_thief_is_wrong(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	u32 exact = 0, stolen = 0;

	start(counters, MS, 0);
	for (u32 round = 0; round < 1000; round++) {
		int count;

		fake_pass(round % 7 * 300000, true);
		if (round % 11 == 0)
			fake_steal("SP", 23, 9);
		if (round % 3 == 0)
			fake.backlog_until = fake.now + round % 5 * 4 * MS;
		count = perfcntr_counters_read_stream(counters, block, round % 13 * MS);
		for (int i = 0; i < count; i++) {
			if (block->status[i]) {
				assert_int_equal(block->status[i], PERFCNTR_STOLEN);
				stolen++;
				continue;
			}
			assert_int_equal((u64)block->values[i], weight("SP", 0) * 1000);
			exact++;
		}
	}
	assert_true(exact > 100 && stolen > 100);
	perfcntr_counters_free(counters);
}

static void a_suspend_does_not_hide_a_theft_before_it(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	u64 woken_ns;

	start(counters, 10 * MS, 0);
	fake_steal("SP", 23, 9);
	fake_pass(100 * MS, false);
	woken_ns = fake.now;
	fake_pass(100 * MS, true);
	assert_true(perfcntr_counters_read_stream(counters, block, -1) > 10);
	assert_int_equal(block->status[0], PERFCNTR_ASLEEP);
	for (u32 i = 0; i < block->num_samples; i++)
		assert_int_equal(block->status[i] == PERFCNTR_OK,
				 block->time_ns[i] - block->duration_ns[i] > woken_ns);
	perfcntr_counters_free(counters);
}

static void selects_that_never_read_back_are_not_stolen_for_ever(void **state)
{
	struct perfcntr_counters *counters;
	struct snapshot first;

	fake.selects_read_as_zero = true;
	counters = claim(NAMES("SP_ALU_WORKING_CYCLES"));
	first = take(counters);
	assert_ok(perfcntr_device_sleep_until(device, fake.now + 500 * MS));
	assert_counted(first, take(counters), 0, weight("SP", 1));
	perfcntr_counters_free(counters);
}

static void a_backlog_delays_a_read_and_a_long_one_loses_it(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters), second;

	fake.backlog_until = fake.now + 500 * MS;
	second = take(counters);
	assert_true(fake.now >= fake.backlog_until);
	assert_counted(first, second, 0, weight("SP", 0));

	fake.backlog_until = fake.now + 60000 * MS;
	assert_gap(second, take(counters), PERFCNTR_LOST);
	assert_true(fake.now < second.time_ns + 3000 * MS);
	perfcntr_counters_free(counters);
}

static void a_dropped_job_vouches_for_nothing(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct snapshot first = take(counters);

	fake.drops_jobs = true;
	assert_gap(first, take(counters), PERFCNTR_LOST);
	perfcntr_counters_free(counters);
}

static void a_stream_costs_about_twenty_jobs_a_second(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));

	start(counters, 1000 * MS, 0);
	assert_int_equal(perfcntr_counters_read_stream(counters, block, -1), 1);
	assert_in_range(fake.jobs, 10, 25);
	perfcntr_counters_free(counters);
}

static void only_an_a7xx_that_collapses_is_kept_powered(void **state)
{
	static const u32 chips[] = { A630, A740, A750, A840 };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		struct perfcntr_counters *counters;

		change_chip(chips[i]);
		counters = claim(NAMES("SP_BUSY_CYCLES"));
		assert_int_equal(fake.sysprof, chips[i] == A750);
		perfcntr_counters_free(counters);
		assert_int_equal(fake.sysprof, 0);
	}
}

static void an_unplugged_gpu_ends_reads_and_streams(void **state)
{
	struct perfcntr_counters *counters = claim(NAMES("SP_BUSY_CYCLES"));
	struct perfcntr_reading reading;

	start(counters, 1000 * MS, 0);
	fake.unplugged = true;
	assert_int_equal(perfcntr_counters_read_stream(counters, block, -1), -ENODEV);
	assert_int_equal(perfcntr_counters_read(counters, &reading, NULL), -ENODEV);
	perfcntr_counters_free(counters);
}

static void opening_names_what_is_missing(void **state)
{
	fake.unprivileged = true;
	assert_int_equal(open_device(), -EPERM);
	assert_error_has("CAP_PERFMON");
	fake.unsupported = EINVAL;
	assert_int_equal(open_device(), -EOPNOTSUPP);
	fake.unsupported = ENXIO;
	assert_int_equal(open_device(), -EOPNOTSUPP);
	assert_error_has("perfcntr.ko");
	fake.chip_id = 0x04030000;
	assert_int_equal(open_device(), -ENODEV);
	assert_error_has("0x04030000");
}

static u32 priority_of_a_job(u32 rings)
{
	struct perfcntr_drm drm;

	fake.rings = rings;
	assert_ok(perfcntr_drm_open(&drm, fake.node));
	assert_ok(perfcntr_drm_wake(&drm));
	perfcntr_drm_close(&drm);
	return fake.priority;
}

/* With four rings, msm's default priority is 6 of 12: the top of ring 2. */
static void jobs_preempt_no_program_and_wait_for_no_backlog(void **state)
{
	assert_int_equal(priority_of_a_job(4), 6);
	assert_int_equal(priority_of_a_job(1), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(counts_are_exact_in_the_order_named),
		TEST(a8xx_has_its_own_ids_and_gets_no_job),
		TEST(a_read_gives_a_record_from_after_the_call),
		TEST(nothing_is_subtracted_across_a_suspend),
		TEST(a_full_kernel_buffer_is_reported_as_lost),
		TEST(waiting_on_the_device_keeps_the_gpu_awake_and_loses_nothing),
		TEST(a_caller_who_waits_elsewhere_can_keep_the_gpu_awake),
		TEST(a_silent_gpu_is_asleep_and_blocks_nobody),
		TEST(streams_are_exact_at_every_period),
		TEST(a_slow_reader_loses_samples_but_no_counts),
		TEST(stopping_adds_a_last_short_sample),
		TEST(a_set_that_adds_no_counter_disturbs_nobody),
		TEST(a_set_with_new_counters_costs_the_others_one_gap),
		TEST(a_full_group_leaves_running_sets_alone),
		TEST(slots_that_other_programs_reserved_are_shown_and_refused),
		TEST(sets_go_on_after_a_claim_meets_a_late_reservation),
		TEST(another_programs_stream_is_named_as_the_cause),
		TEST(a_smaller_buffer_is_taken_when_memory_is_short),
		TEST(a_stolen_select_spoils_one_interval_of_one_counter),
		TEST(a_rival_in_lower_slots_spoils_nothing),
		TEST(twins_that_share_a_select_are_told_apart),
		TEST(no_sample_beside_a_thief_is_wrong),
		TEST(a_suspend_does_not_hide_a_theft_before_it),
		TEST(selects_that_never_read_back_are_not_stolen_for_ever),
		TEST(a_backlog_delays_a_read_and_a_long_one_loses_it),
		TEST(a_dropped_job_vouches_for_nothing),
		TEST(a_stream_costs_about_twenty_jobs_a_second),
		TEST(only_an_a7xx_that_collapses_is_kept_powered),
		TEST(an_unplugged_gpu_ends_reads_and_streams),
		TEST(opening_names_what_is_missing),
		TEST(jobs_preempt_no_program_and_wait_for_no_backlog),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
