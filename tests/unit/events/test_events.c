// SPDX-License-Identifier: MIT
#include <errno.h>
#include <perfcntr.h>

#include "../check.h"

#define TABLES "tests/data/oprofile/toy/"

static int load_chip(void **state)
{
	return perfcntr_events_load(TABLES "chip/events", (struct perfcntr_events **)state);
}

static int load_grouped(void **state)
{
	return perfcntr_events_load(TABLES "grouped", (struct perfcntr_events **)state);
}

static int unload(void **state)
{
	perfcntr_events_free(*state);
	return 0;
}

static struct perfcntr_event_info only_match(const struct perfcntr_events *events, const char *name)
{
	struct perfcntr_event_info info = { .size = sizeof(info) };
	size_t index;

	assert_int_equal(perfcntr_events_match(events, name, &index, 1), 1);
	assert_int_equal(perfcntr_events_describe(events, index, &info), 0);
	return info;
}

static void a_repeated_name_means_its_first_event(void **state)
{
	assert_int_equal(only_match(*state, "CLOCKS").code, 0x3c);
	assert_int_equal(only_match(*state, "clocks").code, 0x3c);
}

static void unlisted_counters_are_those_that_others_choose_among(void **state)
{
	assert_true(only_match(*state, "RETIRED").slots_assumed);
	assert_int_equal(only_match(*state, "RETIRED").slots, 0x7);
	assert_false(only_match(*state, "SNOOPS").slots_assumed);
	assert_int_equal(only_match(*state, "SNOOPS").slots, 0x6);
}

static void qualifiers_are_checked(void **state)
{
	static const char *const good[] = { "CACHE:500", "CACHE:500:miss", "CACHE::0x2:0:1",
					    "SNOOPS:500:0xc1", "DIVIDES:500:0:1" };
	static const char *const bad[] = { "CACHE:miss",      "CACHE:500:3",   "CACHE:500:near",
					   "SNOOPS:500:0x44", "CACHE:500:1:2", "CACHE:500:1:1:1:1",
					   "DIVIDES:500:1",   "CACHE:-1" };

	for (size_t i = 0; i < sizeof(good) / sizeof(*good); i++)
		assert_int_equal(perfcntr_events_match(*state, good[i], NULL, 0), 1);
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_int_equal(perfcntr_events_match(*state, bad[i], NULL, 0), -EINVAL);
}

static void merged_masks_list_the_entries_of_each(void **state)
{
	struct perfcntr_mask_info mask = { .size = sizeof(mask) };

	assert_int_equal(only_match(*state, "SNOOPS").num_masks, 4);
	assert_int_equal(perfcntr_events_describe_mask(*state, 5, 3, &mask), 0);
	assert_int_equal(mask.value, 2);
	assert_string_equal(mask.description, "Modified");
	assert_int_equal(perfcntr_events_describe_mask(*state, 5, 4, &mask), -EINVAL);
	assert_int_equal(perfcntr_events_describe_mask(*state, 7, 0, &mask), -EINVAL);
}

static void a_bare_name_matches_each_group_and_counter(void **state)
{
	size_t indices[3] = { 0 };

	assert_int_equal(perfcntr_events_match(*state, "PM_LOADS", indices, 2), 3);
	assert_memory_equal(indices, ((size_t[]){ 1, 3, 0 }), sizeof(indices));
	assert_int_equal(perfcntr_events_match(*state, "PM_LOADS_GRP1", NULL, 0), 2);
	assert_int_equal(only_match(*state, "PM_LOADS_GRP2").group, 2);
	assert_int_equal(perfcntr_events_match(*state, "PM_LOAD", NULL, 0), -ENOENT);
	assert_error_has("did you mean PM_LOADS?");
}

static void an_event_without_a_suffix_joins_the_group_with_its_controls(void **state)
{
	assert_int_equal(only_match(*state, "CYCLES").group, 2);
}

#define on_table(load, test) cmocka_unit_test_setup_teardown(test, load, unload)

int main(void)
{
	const struct CMUnitTest tests[] = {
		on_table(load_chip, a_repeated_name_means_its_first_event),
		on_table(load_chip, unlisted_counters_are_those_that_others_choose_among),
		on_table(load_chip, qualifiers_are_checked),
		on_table(load_chip, merged_masks_list_the_entries_of_each),
		on_table(load_grouped, a_bare_name_matches_each_group_and_counter),
		on_table(load_grouped, an_event_without_a_suffix_joins_the_group_with_its_controls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
