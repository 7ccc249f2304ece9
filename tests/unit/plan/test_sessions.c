// SPDX-License-Identifier: MIT
#include "backend/backend.h"
#include "fixture.h"

#define SIM_HZ 600e6
#define MAX_ROWS 64
#define MAX_OUTPUTS 8
#define START(...) start((struct perfcntr_session_opts){ __VA_ARGS__ })

/* What a session gave. */
static struct run {
	struct {
		u64 duration_ns, lost;
		unsigned int passes; /* a bit for each */
	} rows[MAX_ROWS];
	size_t num_rows;
	u64 duration_ns, end_ns;
	double values[MAX_OUTPUTS], shares[MAX_OUTPUTS];
	u8 status[MAX_OUTPUTS];
} run;

static struct perfcntr_block *block;
static struct perfcntr_totals *totals;

static int try_session(struct perfcntr_session_opts opts)
{
	opts.size = sizeof(opts);
	perfcntr_session_free(session);
	session = NULL;
	return perfcntr_session_new(plan, &opts, &session);
}

static void start(struct perfcntr_session_opts opts)
{
	struct perfcntr_program *program = perfcntr_plan_program(plan);

	memset(&run, 0, sizeof(run));
	assert_ok(perfcntr_block_new(perfcntr_program_num_inputs(program), 3, &block));
	assert_ok(perfcntr_totals_new(program, NULL, &totals));
	assert_ok(try_session(opts));
	assert_ok(perfcntr_session_start(session));
}

/* Reads once, and checks that samples follow each other with no hole and rows with no jump. */
static int take(int64_t timeout_ns)
{
	int count = perfcntr_session_read(session, block, timeout_ns);

	for (int i = 0; i < count; i++) {
		u64 row = block->row[i];

		assert_in_range(row + 1, run.num_rows, min(run.num_rows + 1, MAX_ROWS));
		if (run.num_rows)
			assert_int_equal(block->time_ns[i] - block->duration_ns[i], run.end_ns);
		run.num_rows = row + 1;
		run.rows[row].duration_ns += block->duration_ns[i];
		run.rows[row].lost += block->lost[i];
		run.rows[row].passes |= 1U << block->pass[i];
		run.duration_ns += block->duration_ns[i];
		run.end_ns = block->time_ns[i];
	}
	assert_ok(perfcntr_totals_add(totals, block, 0, max(count, 0)));
	return count;
}

static void take_until(u64 time_ns)
{
	while (perfcntr_device_now(device) < time_ns)
		assert_int_not_equal(take(time_ns - perfcntr_device_now(device)), 0);
}

static void finish(void)
{
	int count;

	while ((count = take(-1)))
		assert_true(count > 0);
	assert_int_equal(take(-1), 0);
	perfcntr_totals_get(totals, run.values, run.status, run.shares);
	perfcntr_totals_free(totals);
	perfcntr_block_free(block);
}

static void plan_passes(const char *spec, unsigned int passes)
{
	static const char *const outputs[] = { "CP_ALWAYS_COUNT", V0, V1, V2, V3, V4 };

	open_device(spec);
	assert_ok(try_plan(outputs, 2 * passes));
	assert_int_equal(perfcntr_plan_num_passes(plan), passes);
}

static void one_pass_counts_exactly(void **state)
{
	open_device(QUIET ",at=3ms:count:VSC:0:700,at=995ms:count:VSC:0:50");
	define("rate", V0 " / time");
	assert_ok(try_plan(NAMES(V0, "rate")));
	START(.duration_ns = 1000 * MS);
	finish();
	assert_int_equal(run.num_rows, 1);
	assert_int_equal(run.duration_ns, 1000 * MS);
	assert_true(run.values[0] == 750 && fabs(run.values[1] - 750) < 1e-9);
	assert_int_equal(run.status[0], PERFCNTR_OK);
	assert_int_equal(slots_used("VSC"), 0);
}

static void limits_are_exact_for_any_number_of_passes(void **state)
{
	unsigned int seed = 1;

	for (unsigned int round = 0; round < 60; round++) {
		unsigned int passes = 1 + round % 3;
		u64 interval = 3 * MS + rand_r(&seed) % (200 * MS), rows = 1 + rand_r(&seed) % 20;
		u64 last = round % 2 ? interval : 1000 + rand_r(&seed) % (interval - 1000);

		plan_passes(QUIET, passes);
		if (round % 4 == 1)
			START(.interval_ns = interval, .num_rows = rows + 1);
		else
			START(.interval_ns = interval, .duration_ns = rows * interval + last);
		finish();
		assert_int_equal(run.num_rows, rows + 1);
		for (size_t i = 0; i <= rows; i++) {
			assert_int_equal(run.rows[i].duration_ns, i < rows ? interval : last);
			assert_int_equal(run.rows[i].passes, (1U << passes) - 1);
		}
		tear_down(state);
	}
}

static void scaling_recovers_a_steady_count(void **state)
{
	double exact;

	plan_passes(QUIET, 1);
	START(.duration_ns = 1000 * MS);
	finish();
	exact = run.values[0];
	tear_down(state);

	plan_passes(QUIET, 3);
	START(.duration_ns = 1000 * MS);
	finish();
	assert_int_equal(run.duration_ns, 1000 * MS);
	assert_int_equal(run.status[0], PERFCNTR_SCALED);
	assert_true(exact > 1e6 && fabs(run.values[0] / exact - 1) < 1e-5);
	assert_true(fabs(run.shares[0] - 1.0 / 3) < 1e-6);
}

static const struct perfcntr_backend *sim_backend;

/* As when selects go through the ring of a busy GPU. */
static int claim_slowly(struct perfcntr_counters *counters, u32 *failed)
{
	perfcntr_device_sleep_until(device, perfcntr_device_now(device) + 15 * MS);
	return sim_backend->claim(counters, failed);
}

static void slow_changes_are_in_no_share_and_lengthen_the_slices(void **state)
{
	static struct perfcntr_backend slow;

	plan_passes(QUIET, 3);
	sim_backend = device->backend;
	slow = *sim_backend;
	slow.claim = claim_slowly;
	device->backend = &slow;
	START(.duration_ns = 2000 * MS);
	finish();
	assert_int_equal(run.duration_ns, 2000 * MS);
	assert_int_equal(run.rows[0].passes, 0xf);
	assert_int_equal(run.status[0], PERFCNTR_SCALED);
	assert_true(fabs(run.values[0] / (2 * SIM_HZ) - 1) < 1e-5);
	assert_in_range(100 * (run.shares[1] + run.shares[3] + run.shares[5]), 75, 90);
}

static void a_reset_spoils_only_its_slice(void **state)
{
	plan_passes(QUIET ",at=105ms:count:VSC:0:9,at=505ms:reset,at=905ms:count:VSC:0:30", 1);
	START(.duration_ns = 1000 * MS);
	finish();
	assert_int_equal(run.status[1], PERFCNTR_PARTIAL);
	assert_true(run.values[1] == 39);
	assert_true(run.shares[1] >= 0.95 && run.shares[1] < 1);
}

static void slots_taken_between_slices_are_not_an_error(void **state)
{
	plan_passes(QUIET, 3);
	START(.duration_ns = 200 * MS);
	/* The last pass has one counter, which leaves a slot. */
	take_until(2 * MS + MS / 2);
	hold(NAMES(V4));
	take_until(100 * MS);
	let_go();
	finish();
	assert_int_equal(run.duration_ns, 200 * MS);
	assert_int_equal(run.status[1], PERFCNTR_PARTIAL);
	assert_int_equal(run.status[5], PERFCNTR_SCALED);
}

static void stopping_completes_the_row(void **state)
{
	for (unsigned int passes = 1; passes <= 3; passes++) {
		plan_passes(QUIET, passes);
		START(.interval_ns = 50 * MS);
		take_until(100 * MS + MS / 4);
		perfcntr_session_stop(session);
		finish();
		assert_int_equal(run.num_rows, 3);
		assert_int_equal(run.rows[2].passes, (1U << passes) - 1);
		assert_in_range(run.rows[2].duration_ns, MS / 4, passes * MS);
		tear_down(state);
	}
}

static void a_late_reader_is_told_of_lost_rows(void **state)
{
	plan_passes(QUIET, 2);
	START(.interval_ns = 10 * MS, .duration_ns = 200 * MS);
	take_until(15 * MS);
	assert_ok(perfcntr_device_sleep_until(device, 95 * MS));
	finish();
	assert_int_equal(run.duration_ns, 200 * MS);
	/* Row 1 began at 10 ms, and takes the place of the seven that would end from 30 to 90 ms. */
	assert_in_range(run.rows[1].duration_ns, 85 * MS, 89 * MS);
	assert_int_equal(run.rows[1].lost, 7);
	assert_int_equal(run.num_rows, 20 - 7);
	for (size_t i = 0; i < run.num_rows; i++)
		assert_int_equal(run.rows[i].passes, 3);
}

static void a_late_last_row_is_told_of_lost_rows_too(void **state)
{
	for (unsigned int passes = 1; passes <= 2; passes++) {
		u64 rows = 0;

		plan_passes(QUIET, passes);
		START(.interval_ns = 10 * MS, .duration_ns = 50 * MS);
		take_until(15 * MS);
		assert_ok(perfcntr_device_sleep_until(device, 55 * MS));
		finish();
		for (size_t i = 0; i < run.num_rows; i++)
			rows += 1 + run.rows[i].lost;
		assert_int_equal(rows, 5);
		tear_down(state);
	}
}

static void one_pass_of_several_can_be_measured_alone(void **state)
{
	plan_passes(QUIET ",at=1ms:count:VSC:2:5", 2);
	START(.duration_ns = 30 * MS, .one_pass = true, .pass = 1);
	finish();
	assert_int_equal(run.rows[0].passes, 2);
	assert_int_equal(run.status[1], PERFCNTR_MISSING_INPUT);
	assert_true(run.values[3] == 5);
}

static void a_plan_may_need_no_counter(void **state)
{
	open_device(QUIET);
	define("ms", "1000 * time");
	assert_ok(try_plan(NAMES("ms")));
	START(.interval_ns = 30 * MS, .num_rows = 5);
	assert_int_equal(take(-1), 1);
	assert_int_equal(run.duration_ns, 30 * MS);
	finish();
	assert_int_equal(run.num_rows, 5);
	assert_true(fabs(run.values[0] - 150) < 1e-9);
}

static void a_timeout_is_not_the_end(void **state)
{
	plan_passes(QUIET, 1);
	START(.interval_ns = 500 * MS, .num_rows = 1);
	assert_int_equal(take(20 * MS), -EAGAIN);
	assert_int_equal(perfcntr_device_now(device), 20 * MS);
	finish();
	assert_int_equal(run.duration_ns, 500 * MS);
}

static void bad_lengths_are_refused_and_reserve_nothing(void **state)
{
	plan_passes(QUIET, 3);
	assert_int_equal(try_session((struct perfcntr_session_opts){ .interval_ns = 3 * MS - 1 }),
			 -ERANGE);
	assert_error_has("3 passes need an interval of at least 3ms");
	assert_int_equal(try_session((struct perfcntr_session_opts){ .duration_ns = MS }), -ERANGE);
	assert_int_equal(try_session((struct perfcntr_session_opts){ .one_pass = true, .pass = 3 }),
			 -EINVAL);
	assert_int_equal(slots_used("VSC"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		plan_test(one_pass_counts_exactly),
		plan_test(limits_are_exact_for_any_number_of_passes),
		plan_test(scaling_recovers_a_steady_count),
		plan_test(slow_changes_are_in_no_share_and_lengthen_the_slices),
		plan_test(a_reset_spoils_only_its_slice),
		plan_test(slots_taken_between_slices_are_not_an_error),
		plan_test(stopping_completes_the_row),
		plan_test(a_late_reader_is_told_of_lost_rows),
		plan_test(a_late_last_row_is_told_of_lost_rows_too),
		plan_test(one_pass_of_several_can_be_measured_alone),
		plan_test(a_plan_may_need_no_counter),
		plan_test(a_timeout_is_not_the_end),
		plan_test(bad_lengths_are_refused_and_reserve_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
