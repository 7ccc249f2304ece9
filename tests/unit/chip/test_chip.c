// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <perfcntr.h>

#include "../../../registers/tables.h"
#include "../check.h"

static const struct perfcntr_chip *chip_named(const char *name)
{
	const struct perfcntr_chip *chip;

	assert_int_equal(perfcntr_chip_find(name, &chip), 0);
	return chip;
}

static const struct perfcntr_group_table *group_named(const char *chip, const char *name)
{
	return perfcntr_table_group(chip_named(chip)->gen, name);
}

static struct perfcntr_counter_info counter_named(const char *chip, const char *name)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	int counter = perfcntr_chip_find_counter(chip_named(chip), name);

	assert_true(counter >= 0);
	assert_int_equal(perfcntr_chip_describe_counter(chip_named(chip), counter, &info), 0);
	return info;
}

static void assert_no_counter(const char *chip, const char *name, const char *message)
{
	assert_int_equal(perfcntr_chip_match_counter(chip_named(chip), name), -ENOENT);
	assert_int_equal(perfcntr_chip_find_counter(chip_named(chip), name), -ENOENT);
	assert_error_has(message);
}

static void ids_ignore_the_revision_and_do_not_imply_the_generation(void **state)
{
	static const struct {
		u32 id;
		const char *name;
		u32 generation, num_sp;
	} known[] = {
		{ 0x05030004, "a530", 5, 4 },
		{ 0x06030002, "a630", 6, 2 },
		{ 0x07000200, "a702", 6, 1 },
		{ 0x07030001, "a730", 7, 4 },
		{ 0x43050a01, "a740", 7, 6 },
		{ 0x43050b00, "a740", 7, 6 },
		{ 0x43020100, "a722", 7, 2 },
		{ 0x07000400, "a704", 6, 1 },
		/* No source gives the SPs of these. */
		{ 0x06010300, "a613", 6, 0 },
		{ 0x07010000, "a710", 7, 0 },
		{ 0x43020000, "a720", 7, 0 },
		{ 0x44030000, "a825", 8, 0 },
		/* On a8xx the id holds the number of slices, which have two SPs each. */
		{ 0x44050a31, "a840", 8, 6 },
		{ 0x44050a21, "a840-2slice", 8, 4 },
		{ 0x44070031, "x2-85", 8, 6 },
		{ 0x44070041, "x2-90", 8, 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		const struct perfcntr_chip *chip = perfcntr_table_chip_by_id(known[i].id);

		assert_string_equal(chip->name, known[i].name);
		assert_int_equal(chip->gen->number, known[i].generation);
		assert_int_equal(chip->num_sp, known[i].num_sp);
	}
	assert_null(perfcntr_table_chip_by_id(0x02000000));
	assert_null(perfcntr_table_chip_by_id(0x44070021));
	assert_null(perfcntr_table_chip_by_id(0));
}

static void chips_are_found_in_any_case_and_by_alias(void **state)
{
	const struct perfcntr_chip *chip;

	assert_string_equal(chip_named("X1-85")->name, "x1-85");
	assert_string_equal(chip_named("7C3")->name, "a635");
	assert_int_equal(perfcntr_chip_find("a999", &chip), -ENOENT);
	assert_error_has("a505, ");
	assert_error_has(", x2-85");
}

static void unsafe_groups_are_not_written_directly(void **state)
{
	assert_int_equal(group_named("a530", "CP")->access, PERFCNTR_SELECT_WHEN_IDLE);
	assert_int_equal(group_named("a630", "HLSQ")->access, PERFCNTR_SELECT_WHEN_IDLE);
	assert_int_equal(group_named("a630", "VFD")->access, PERFCNTR_SELECT_DIRECT);
	assert_int_equal(group_named("a740", "VFD")->access, PERFCNTR_SELECT_WHEN_IDLE);
	assert_int_equal(group_named("a740", "BV_SP")->access, PERFCNTR_SELECT_DIRECT);
	assert_int_equal(group_named("a740", "BV_LRZ")->access, PERFCNTR_SELECT_APERTURE);
	assert_int_equal(group_named("a740", "BV_LRZ")->pipe, PERFCNTR_PIPE_BV);
	assert_int_equal(group_named("a740", "BV_LRZ")->kgsl_id, 0x35);
}

/* As in the releases of KGSL that phones ship. */
static void a7xx_pc_and_vpc_are_written_inside_their_pipe(void **state)
{
	static const char *const names[] = { "PC", "VPC", "BV_PC", "BV_VPC" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct perfcntr_group_table *group = group_named("a740", names[i]);

		assert_int_equal(group->access, PERFCNTR_SELECT_APERTURE);
		assert_int_equal(group->pipe, i < 2 ? PERFCNTR_PIPE_BR : PERFCNTR_PIPE_BV);
	}
}

static void a8xx_has_slice_selects_and_its_own_clock_id(void **state)
{
	const struct perfcntr_slot_regs *slot = &group_named("a840", "BV_VPC")->slots[1];

	assert_int_equal(slot->slice_select[0], 0x9757);
	assert_int_equal(slot->slice_select[1], 0x9677);
	assert_int_equal(chip_named("a840")->gen->always_count, 1);
	assert_int_equal(chip_named("a740")->gen->always_count, 0);
}

static void every_counter_is_found_by_its_name_in_lower_case(void **state)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	const struct perfcntr_chip *chip;

	for (unsigned int i = 0; (chip = perfcntr_chip_at(i)); i++) {
		int counter;

		for (counter = 0; !perfcntr_chip_describe_counter(chip, counter, &info);
		     counter++) {
			for (char *c = info.name; *c; c++)
				*c = tolower(*c);
			assert_int_equal(perfcntr_chip_find_counter(chip, info.name), counter);
		}
		assert_int_equal(counter, chip->gen->num_counters);
	}
}

static void prefixes_are_optional_and_a_group_picks_the_twin(void **state)
{
	struct perfcntr_counter_info info = counter_named("a740", "A7XX_PERF_SP_STALL_CYCLES_TP");

	assert_string_equal(info.name, "SP_STALL_CYCLES_TP");
	assert_int_equal(info.id, 4);
	info = counter_named("a740", "bv_sp.perf_sp_stall_cycles_tp");
	assert_string_equal(info.name, "BV_SP.SP_STALL_CYCLES_TP");
	assert_int_equal(info.group, perfcntr_chip_find_group(chip_named("a740"), "BV_SP"));
	info = counter_named("a840", "SP.SP_BUSY_CYCLES");
	assert_string_equal(info.name, "SP_BUSY_CYCLES");
	assert_int_equal(info.id, 1);
}

static void small_a7xx_chips_lack_only_the_bv_groups(void **state)
{
	static const char *const chips[] = { "a710", "a720", "a722" };
	struct perfcntr_chip_info info = { .size = sizeof(info) };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		assert_ok(perfcntr_chip_describe(chip_named(chips[i]), &info));
		assert_string_equal(info.generation, "a7xx");
		/* Of upstream's 28 groups, 11 are BV's. */
		assert_int_equal(info.num_groups, 17);
		assert_non_null(group_named(chips[i], "UFC"));
		assert_null(group_named(chips[i], "BV_CP"));
		assert_int_equal(counter_named(chips[i], "SP_STALL_CYCLES_TP").id, 4);
		assert_no_counter(chips[i], "BV_SP.SP_BUSY_CYCLES", "no group 'BV_SP'");
	}
}

static void a_miss_says_what_is_near(void **state)
{
	char long_name[5000] = "SP_BUSY_CYCLES";

	assert_no_counter("a630", "SP_BUSY_CYCLE", "did you mean SP_BUSY_CYCLES?");
	assert_no_counter("a630", "TP.SP_BUSY_CYCLES", "is in group SP");
	assert_no_counter("a630", "BV_SP.SP_BUSY_CYCLES", "no group 'BV_SP'");
	assert_no_counter("a630", "", "no counter ''");
	assert_no_counter("a630", "SP.", "no counter 'SP.'");
	memset(long_name + strlen(long_name), 'X', 4000);
	assert_no_counter("a630", long_name, "no counter");
}

static void ids_in_a_gap_or_past_the_end_are_absent(void **state)
{
	static const struct perfcntr_countable countables[] = { { "A", 2 },
								{ "B", 3 },
								{ "C", 9 } };
	const struct perfcntr_group_table group = { .countables = countables, .num_countables = 3 };

	for (u32 id = 0; id < 12; id++) {
		const struct perfcntr_countable *found = perfcntr_table_countable(&group, id);

		assert_int_equal(found ? (int)found->id : -1,
				 id == 2 || id == 3 || id == 9 ? (int)id : -1);
	}
	assert_null(perfcntr_table_countable(&group, UINT32_MAX));
}

static void indices_out_of_range_are_refused(void **state)
{
	struct perfcntr_group_info info = { .size = sizeof(info) };

	assert_int_equal(perfcntr_chip_describe_group(chip_named("a530"), 15, &info), -EINVAL);
	assert_null(perfcntr_chip_group_preset(chip_named("a530"), 15));
	assert_null(perfcntr_chip_preset_at(chip_named("a530"), 7));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_ignore_the_revision_and_do_not_imply_the_generation),
		cmocka_unit_test(chips_are_found_in_any_case_and_by_alias),
		cmocka_unit_test(unsafe_groups_are_not_written_directly),
		cmocka_unit_test(a7xx_pc_and_vpc_are_written_inside_their_pipe),
		cmocka_unit_test(a8xx_has_slice_selects_and_its_own_clock_id),
		cmocka_unit_test(every_counter_is_found_by_its_name_in_lower_case),
		cmocka_unit_test(prefixes_are_optional_and_a_group_picks_the_twin),
		cmocka_unit_test(small_a7xx_chips_lack_only_the_bv_groups),
		cmocka_unit_test(a_miss_says_what_is_near),
		cmocka_unit_test(ids_in_a_gap_or_past_the_end_are_absent),
		cmocka_unit_test(indices_out_of_range_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
