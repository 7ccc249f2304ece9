// SPDX-License-Identifier: MIT
#include "backend/backend.h"
#include "fixture.h"

static double values[8];
static u8 status[8];

static void set_up(const char *const *outputs, size_t count)
{
	open_device(QUIET);
	define("ratio", V2 " / " V3);
	define("rate", V0 " / time");
	assert_ok(try_plan(outputs, count));
	assert_ok(perfcntr_ranges_new(plan, &ranges));
}

/* A millisecond in which VSC's countable n happens (n + 1) * @size times. */
static void work(unsigned int size)
{
	for (unsigned int id = 0; id < 5; id++) {
		char fault[40];

		snprintf(fault, sizeof(fault), "count VSC %u %u", id, (id + 1) * size);
		assert_ok(perfcntr_device_inject(device, fault));
	}
	assert_ok(perfcntr_device_sleep_until(device, perfcntr_device_now(device) + MS));
}

static void draw(u64 key, unsigned int size)
{
	assert_ok(perfcntr_ranges_begin(ranges, key));
	work(size);
	assert_ok(perfcntr_ranges_end(ranges));
}

static void pass_with_draw(unsigned int pass, u64 key, unsigned int size)
{
	assert_ok(perfcntr_ranges_begin_pass(ranges, pass));
	draw(key, size);
	assert_ok(perfcntr_ranges_end_pass(ranges));
}

static struct perfcntr_range_info fetch(u64 key)
{
	struct perfcntr_range_info info = { .size = sizeof(info) };
	int row = perfcntr_ranges_find(ranges, key);

	assert_ok(perfcntr_ranges_describe(ranges, row, &info));
	assert_ok(perfcntr_ranges_get(ranges, row, values, status));
	assert_int_equal(info.key, key);
	return info;
}

static void nested_ranges_are_exact_in_every_pass(void **state)
{
	set_up(NAMES(V0, V1, V4, "ratio", "rate"));
	assert_int_equal(perfcntr_plan_num_passes(plan), 3);
	for (unsigned int pass = 0; pass < 3; pass++) {
		assert_ok(perfcntr_ranges_begin_pass(ranges, pass));
		work(5000);
		assert_ok(perfcntr_ranges_begin(ranges, 100));
		draw(1, 10);
		work(200);
		draw(2, 3000);
		assert_ok(perfcntr_ranges_end(ranges));
		assert_ok(perfcntr_ranges_end_pass(ranges));
		assert_int_equal(slots_used("VSC"), 0);
	}
	assert_int_equal(perfcntr_ranges_count(ranges), 3);
	assert_int_equal(fetch(1).depth, 1);
	assert_memory_equal(values, ((double[]){ 10, 20, 50, 0.75, 10000 }), 5 * sizeof(double));
	assert_int_equal(fetch(100).duration_ns, 3 * MS);
	assert_memory_equal(values, ((double[]){ 3210, 6420, 16050, 0.75 }), 4 * sizeof(double));
	assert_memory_equal(status, ((u8[5]){ PERFCNTR_OK }), 5);
	assert_false(fetch(2).bounded_by_records);
}

static void a_repeated_key_adds_up_and_is_not_counted_twice(void **state)
{
	set_up(NAMES(V0));
	assert_ok(perfcntr_ranges_begin_pass(ranges, 0));
	draw(7, 1);
	work(1000);
	assert_ok(perfcntr_ranges_begin(ranges, 7));
	draw(7, 20);
	assert_ok(perfcntr_ranges_end(ranges));
	assert_ok(perfcntr_ranges_end_pass(ranges));
	assert_int_equal(fetch(7).repeats, 2);
	assert_true(values[0] == 21);
}

static void a_pass_fills_in_only_its_own_outputs(void **state)
{
	set_up(NAMES(V0, V1, "ratio"));
	pass_with_draw(0, 1, 4);
	fetch(1);
	assert_true(values[0] == 4 && isnan(values[2]));
	assert_int_equal(status[2], PERFCNTR_MISSING_INPUT);

	pass_with_draw(1, 1, 0);
	pass_with_draw(0, 1, 6);
	fetch(1);
	assert_true(values[0] == 6);
	assert_int_equal(status[2], PERFCNTR_DIVIDE_BY_ZERO);

	pass_with_draw(0, 2, 1);
	fetch(1);
	assert_int_equal(status[0], PERFCNTR_MISSING_INPUT);
}

static void a_reset_spoils_only_the_ranges_around_it(void **state)
{
	set_up(NAMES(V0));
	assert_ok(perfcntr_ranges_begin_pass(ranges, 0));
	assert_ok(perfcntr_ranges_begin(ranges, 1));
	draw(2, 5);
	assert_ok(perfcntr_device_inject(device, "reset"));
	draw(3, 6);
	assert_ok(perfcntr_ranges_end(ranges));
	assert_ok(perfcntr_ranges_end_pass(ranges));
	fetch(1);
	assert_true(status[0] == PERFCNTR_RESET && isnan(values[0]));
	fetch(2);
	assert_true(values[0] == 5);
	fetch(3);
	assert_true(values[0] == 6);
}

static void a_slot_taken_since_planning_is_planned_around(void **state)
{
	set_up(NAMES(V0, V1, V2, V3));
	pass_with_draw(0, 1, 10);
	hold(NAMES(V4));
	assert_int_equal(perfcntr_ranges_begin_pass(ranges, 1), -EBUSY);
	assert_error_has("VSC");
	assert_int_equal(slots_used("VSC"), 1);
	assert_ok(perfcntr_plan_revise(plan, 1));
	pass_with_draw(1, 1, 10);
	pass_with_draw(2, 1, 10);
	fetch(1);
	assert_memory_equal(values, ((double[]){ 10, 20, 30, 40 }), 4 * sizeof(double));
}

static void calls_out_of_order_are_refused(void **state)
{
	set_up(NAMES(V0));
	assert_int_equal(perfcntr_ranges_find(ranges, 1), -ENOENT);
	assert_int_equal(perfcntr_ranges_get(ranges, 0, values, status), -EINVAL);
	assert_int_equal(perfcntr_ranges_begin(ranges, 1), -EINVAL);
	assert_int_equal(perfcntr_ranges_end_pass(ranges), -EINVAL);
	assert_int_equal(perfcntr_ranges_begin_pass(ranges, 1), -EINVAL);
	assert_ok(perfcntr_ranges_begin_pass(ranges, 0));
	assert_int_equal(perfcntr_ranges_begin_pass(ranges, 0), -EINVAL);
	assert_int_equal(perfcntr_ranges_end(ranges), -EINVAL);
	assert_ok(perfcntr_ranges_begin(ranges, 1));
	assert_int_equal(perfcntr_ranges_end_pass(ranges), -EINVAL);
	assert_int_equal(slots_used("VSC"), 0);
	fetch(1);
	assert_int_equal(status[0], PERFCNTR_LOST);

	/* Freeing ends what is open. */
	assert_ok(perfcntr_ranges_begin_pass(ranges, 0));
	assert_ok(perfcntr_ranges_begin(ranges, 1));
	perfcntr_ranges_free(ranges);
	ranges = NULL;
	assert_int_equal(slots_used("VSC"), 0);
}

static void thousands_of_keys_keep_their_rows(void **state)
{
	set_up(NAMES(V0));
	assert_ok(perfcntr_ranges_begin_pass(ranges, 0));
	for (u64 i = 0; i < 3000; i++)
		draw(i << 40, i);
	assert_ok(perfcntr_ranges_end_pass(ranges));
	for (u64 i = 0; i < 3000; i++) {
		assert_int_equal(perfcntr_ranges_find(ranges, i << 40), i);
		fetch(i << 40);
		assert_true(values[0] == i);
	}
}

static void ranges_say_when_records_bound_them(void **state)
{
	open_device(QUIET);
	device->capabilities &= ~PERFCNTR_CAN_READ_NOW;
	assert_ok(try_plan(NAMES(V0)));
	assert_ok(perfcntr_ranges_new(plan, &ranges));
	pass_with_draw(0, 1, 1);
	assert_true(fetch(1).bounded_by_records);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		plan_test(nested_ranges_are_exact_in_every_pass),
		plan_test(a_repeated_key_adds_up_and_is_not_counted_twice),
		plan_test(a_pass_fills_in_only_its_own_outputs),
		plan_test(a_reset_spoils_only_the_ranges_around_it),
		plan_test(a_slot_taken_since_planning_is_planned_around),
		plan_test(calls_out_of_order_are_refused),
		plan_test(thousands_of_keys_keep_their_rows),
		plan_test(ranges_say_when_records_bound_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
