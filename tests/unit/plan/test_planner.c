// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "fixture.h"

static struct perfcntr_planned_counter planned(unsigned int pass, size_t index)
{
	struct perfcntr_planned_counter counter = { .size = sizeof(counter) };

	assert_ok(perfcntr_plan_describe_counter(plan, pass, index, &counter));
	return counter;
}

static bool pass_has(unsigned int pass, const char *name)
{
	for (size_t i = 0; i < perfcntr_plan_num_counters(plan, pass); i++)
		if (!strcmp(planned(pass, i).name, name))
			return true;
	return false;
}

static void inputs_of_a_formula_share_a_pass(void **state)
{
	open_device(QUIET);
	define("a", V0 " / " V2);
	define("b", V1 " / " V3 " / time");
	assert_ok(try_plan(NAMES(V0, V1, V2, V3, "a", "b")));
	assert_int_equal(perfcntr_plan_num_passes(plan), 2);
	assert_true(pass_has(perfcntr_plan_output_pass(plan, 4), V0));
	assert_true(pass_has(perfcntr_plan_output_pass(plan, 4), V2));
	assert_true(pass_has(perfcntr_plan_output_pass(plan, 5), V1));
	assert_true(pass_has(perfcntr_plan_output_pass(plan, 5), V3));
	assert_int_equal(slots_used("VSC"), 0);
}

static void a_counter_may_be_in_several_passes(void **state)
{
	open_device(QUIET);
	define("a", V1 " / " V0);
	define("b", V2 " / " V0);
	assert_ok(try_plan(NAMES("a", "b")));
	assert_int_equal(perfcntr_plan_num_passes(plan), 2);
	assert_true(pass_has(0, V0) && pass_has(1, V0));
}

static void slots_are_those_that_the_device_gives(void **state)
{
	const struct perfcntr_chip *chip;
	struct perfcntr_slot_info slot = { .size = sizeof(slot) };

	open_device(QUIET);
	chip = perfcntr_catalog_chip(catalog);
	hold(NAMES("SP_STALL_CYCLES_VPC", "SP_ALU_WORKING_CYCLES"));
	assert_ok(try_plan(NAMES("SP_EFU_WORKING_CYCLES", V1, "SP_ALU_WORKING_CYCLES",
				 "CP_ALWAYS_COUNT", "SP_BUSY_CYCLES")));
	assert_ok(perfcntr_session_new(plan, NULL, &session));
	assert_int_equal(perfcntr_plan_num_counters(plan, 0), 5);
	for (size_t i = 0; i < 5; i++) {
		struct perfcntr_planned_counter counter = planned(0, i);
		int group = perfcntr_chip_find_group(chip, counter.group);

		assert_ok(perfcntr_device_describe_slot(device, group, counter.slot, &slot));
		assert_true(slot.used);
		assert_int_equal(slot.counter, perfcntr_chip_find_counter(chip, counter.name));
		assert_int_equal(counter.shared, !strcmp(counter.name, "SP_ALU_WORKING_CYCLES"));
	}
}

static void held_slots_cost_passes_unless_shared(void **state)
{
	open_device(QUIET);
	hold(NAMES(V4));
	assert_ok(try_plan(NAMES(V0, V1, V2)));
	assert_int_equal(perfcntr_plan_num_passes(plan), 3);
	assert_ok(try_plan(NAMES(V0, V4)));
	assert_int_equal(perfcntr_plan_num_passes(plan), 1);
}

static void a_full_group_is_refused_with_its_holder(void **state)
{
	char pid[32];

	open_device(QUIET);
	hold(NAMES(V3, V4));
	assert_int_equal(try_plan(NAMES("SP_BUSY_CYCLES", V0)), -EBUSY);
	assert_error_has("group VSC is full");
	assert_error_has("2 usable slots");
	snprintf(pid, sizeof(pid), "(%d)", getpid());
	assert_error_has(pid);
	assert_ok(try_plan(NAMES(V3, V4)));
}

static void a_formula_too_wide_for_a_pass_is_refused(void **state)
{
	size_t refused = 0;
	const struct perfcntr_plan_opts opts = { .size = sizeof(opts), .refused = &refused };

	open_device(QUIET);
	define("wide", V0 " + " V1 " + " V2);
	assert_int_equal(perfcntr_plan_new(device, catalog, NAMES(V0, "wide"), &opts, &plan),
			 -E2BIG);
	assert_error_has("wide needs 3 counters at once from group VSC");
	assert_error_has("2 usable slots");
	assert_int_equal(refused, 1);
}

static void what_the_chip_lacks_is_refused(void **state)
{
	const struct perfcntr_metric_info foreign = { .size = sizeof(foreign), .name = "SQ_WAVES" };
	size_t refused = 0;
	const struct perfcntr_plan_opts opts = { .size = sizeof(opts), .refused = &refused };

	open_device(QUIET);
	assert_ok(perfcntr_catalog_define(catalog, &foreign));
	assert_int_equal(try_plan(NAMES(V0, "SQ_WAVES")), -ENOENT);
	assert_error_has("SQ_WAVES");
	assert_int_equal(perfcntr_plan_new(device, NULL, NAMES(V0, V1, "nothing"), &opts, &plan),
			 -ENOENT);
	assert_int_equal(refused, 2);
	assert_int_equal(try_plan(NULL, 0), -EINVAL);
}

static void revising_keeps_earlier_passes(void **state)
{
	open_device(QUIET);
	assert_ok(try_plan(NAMES(V0, V1, V2, V3)));
	hold(NAMES(V4));
	assert_ok(perfcntr_plan_revise(plan, 1));
	assert_int_equal(perfcntr_plan_num_passes(plan), 3);
	assert_true(pass_has(0, V0) && pass_has(0, V1) && pass_has(1, V2) && pass_has(2, V3));

	let_go();
	hold(NAMES(V0, V1));
	assert_int_equal(perfcntr_plan_revise(plan, 1), -EBUSY);
	assert_int_equal(perfcntr_plan_num_passes(plan), 3);
	assert_int_equal(perfcntr_plan_revise(plan, 3), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		plan_test(inputs_of_a_formula_share_a_pass),
		plan_test(a_counter_may_be_in_several_passes),
		plan_test(slots_are_those_that_the_device_gives),
		plan_test(held_slots_cost_passes_unless_shared),
		plan_test(a_full_group_is_refused_with_its_holder),
		plan_test(a_formula_too_wide_for_a_pass_is_refused),
		plan_test(what_the_chip_lacks_is_refused),
		plan_test(revising_keeps_earlier_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
