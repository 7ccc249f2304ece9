// SPDX-License-Identifier: MIT
#include "fixture.h"

#define GROUP(events, metrics) "SHORT Title\n\nEVENTSET\n" events "\nMETRICS\n" metrics

static void chip_brings_counters_constants_and_metrics(void **state)
{
	struct perfcntr_chip_info info = { .size = sizeof(info) };
	const struct perfcntr_chip *chip;

	for (unsigned int i = 0; (chip = perfcntr_chip_at(i)); i++) {
		assert_ok(perfcntr_chip_describe(chip, &info));
		use_chip(info.name);
		assert_null(perfcntr_catalog_problem(catalog, 0));
		assert_true(perfcntr_catalog_count(catalog) >= info.num_counters + 30);
		assert_string_equal(describe("SP_BUSY_CYCLES").category, "SP");
		assert_string_equal(describe("RB_BUSY_CYCLES").category, "RB");
		if (info.num_sp)
			assert_result(evaluate("NUM_SP", ""), info.num_sp, "ok");
	}
}

static void device_brings_its_clock(void **state)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };
	struct perfcntr_device *device;

	assert_ok(perfcntr_device_open("sim:a630", NULL, &device));
	assert_ok(perfcntr_device_describe(device, &info));
	perfcntr_catalog_free(catalog);
	assert_ok(perfcntr_catalog_new_for_device(device, &catalog));
	perfcntr_device_close(device);
	assert_value("MAX_FREQ", "", (double)info.max_freq_hz);
}

static void counters_go_by_any_of_their_names(void **state)
{
	use_chip("a740");
	assert_value("a7xx_perf_sp_busy_cycles", "SP_BUSY_CYCLES=3", 3);
	assert_value("SP.SP_BUSY_CYCLES", "PERF_SP_BUSY_CYCLES=3", 3);
	assert_value("BV_SP.SP_BUSY_CYCLES", "SP_BUSY_CYCLES=3 bv_sp.PERF_SP_BUSY_CYCLES=4", 4);
	assert_absent("BV_SP.SP_BUSY_CYCLES", "SP_BUSY_CYCLES=3", "missing_input");
	assert_ok(compile(NAMES("perf_sp_busy_cycles", PERFCNTR_TIME), NULL, false));
	assert_string_equal(perfcntr_program_input_name(program, 0), "SP_BUSY_CYCLES");
	assert_int_equal(perfcntr_catalog_find(catalog, "SP_BUSY_CYCLE"), -ENOENT);
	assert_error_has("did you mean SP_BUSY_CYCLES?");
}

static void constants_beat_definitions(void **state)
{
	assert_ok(perfcntr_catalog_set_constant(catalog, "CU_NUM", 256));
	assert_ok(load("<s><metric name=CU_NUM expr=288/><metric name=SE_NUM expr=1/></s>", NULL));
	assert_ok(perfcntr_catalog_set_constant(catalog, "SE_NUM", 32));
	assert_value("CU_NUM/SE_NUM", "CU_NUM=1", 8);
	assert_int_equal(perfcntr_catalog_set_constant(catalog, "SE_NUM", NAN), -EINVAL);
}

static void text_needs_no_path(void **state)
{
	static const char group[] = GROUP("PMC0 A\n", "twice 2*PMC0\nbroken PMC9\n");

	assert_ok(perfcntr_catalog_load_text(catalog, NULL, group, strlen(group), NULL));
	assert_value("twice", "A=4", 8);
	assert_string_equal(perfcntr_catalog_problem(catalog, 0),
			    "-:8: broken: PMC9 is not a counter of the EVENTSET");
}

static void uuid_depends_on_the_name_alone(void **state)
{
	struct perfcntr_metric_info first;

	use_chip("a530");
	first = describe("SP_BUSY_CYCLES");
	use_chip("a740");
	assert_memory_equal(describe("SP_BUSY_CYCLES").uuid, first.uuid, 16);
	assert_memory_not_equal(describe("TP_BUSY_CYCLES").uuid, first.uuid, 16);
	assert_true(first.uuid[6] >> 4 == 8 && first.uuid[8] >> 6 == 2);
}

static void xml_is_read_as_rocm_writes_it(void **state)
{
	struct perfcntr_metric_info info;

	assert_ok(
		load("\xef\xbb\xbf# <not a=tag>\r\n<s>\r\n"
		     "\t<metric name=\"m\" expr=1 expr=(A+1)/2 # a comment\r\n"
		     "\t descr=\"a < b & \\\"c\\\" > #1\r\n\\\\\" unit=percent category=\"L 2\"\r\n"
		     "\t better=lower unverified=1\r\n\t></metric>\r\n"
		     "\t<metric name=n expr=\"m // twice\n * 2 // that\"></metric></s>",
		     NULL));
	info = describe("m");
	assert_string_equal(info.description, "a < b & \"c\" > #1\n\\");
	assert_string_equal(info.unit, "percent");
	assert_string_equal(info.category, "L 2");
	assert_true(info.better == PERFCNTR_BETTER_LOWER && info.unverified && info.line == 3);
	assert_int_equal(describe("n").line, 8);
	assert_value("n", "A=5", 6);
}

static void xml_is_read_as_people_write_it(void **state)
{
	assert_ok(load("<?xml version='1.0'?><!-- <a> --><global>"
		       "<metric name='m' expr = 'A / \"B C\"' descr= \"it's\" unit= better=lower/>"
		       "<metric name='n' expr='A/B'/></global>",
		       NULL));
	assert_string_equal(describe("m").formula, "A / \"B C\"");
	assert_string_equal(describe("m").description, "it's");
	assert_int_equal(describe("m").better, PERFCNTR_BETTER_LOWER);
	assert_value("n", "A=6 B=2", 3);
}

static void sections_inherit_what_their_base_holds_then(void **state)
{
	const char *text = "<base base=base><metric name=a expr=1/><metric name=b expr=2/>"
			   "<metric name=b expr=3/></base>"
			   "<gfx1 base=base><metric name=a expr=4/></gfx1>"
			   "<base base=gfx1><metric name=late expr=5/></base>"
			   "<gfx1 base=gfx1><metric name=c expr=6/></gfx1>"
			   "<global><metric name=c expr=7/><metric name=d expr=8/></global>";

	assert_int_equal(load(text, NULL), -ENOENT);
	assert_error_has("several sections: base, gfx1");
	assert_string_equal(perfcntr_catalog_section(catalog, 1), "gfx1");
	assert_null(perfcntr_catalog_section(catalog, 2));
	assert_int_equal(load("<gfx1></gfx1>", "gfx2"), -ENOENT);

	assert_ok(load(text, "gfx1"));
	assert_value("1000*a+100*b+10*c+d", "", 4268);
	assert_absent("late", "", "missing_input");
}

static void chip_picks_its_section_and_its_events(void **state)
{
	use_chip("a630");
	assert_ok(load("<a5xx><metric name=m expr=5/></a5xx><a6xx><metric name=m expr=6/>"
		       "<metric name=alu block=SP event=1/></a6xx>",
		       NULL));
	assert_value("m*alu", "SP_ALU_WORKING_CYCLES=2", 12);

	assert_ok(load("<a6xx><metric name=SP_BUSY_CYCLES block=SP event=999/>"
		       "<metric name=y block=SPP event=1/></a6xx>",
		       NULL));
	assert_non_null(strstr(perfcntr_catalog_problem(catalog, 0), "SP has no countable"));
	assert_non_null(strstr(perfcntr_catalog_problem(catalog, 1), "did you mean SP?"));
}

static void broken_metric_costs_only_itself(void **state)
{
	assert_ok(define("bad", "1"));
	assert_ok(load("<s>\n<metric name=bad expr=1+/ />\n<metric name=good expr=2/>\n"
		       "<metric name=p expr=q/>\n<metric name=q expr=p/>\n<metric name=bare/></s>",
		       NULL));
	assert_value("good", "", 2);
	assert_absent("bad+p", "", "missing_input");
	assert_string_equal(perfcntr_catalog_problem(catalog, 3),
			    "file:5: q: a cycle of metrics: q -> p -> q");
	assert_null(perfcntr_catalog_problem(catalog, 4));
	assert_int_equal(compile(NAMES("result"), NULL, false), -ENOENT);
	assert_error_has("file:2: bad: expected");
	assert_int_equal(perfcntr_catalog_find(catalog, "bare"), -ENOENT);
	assert_error_has("file:6: bare: a metric needs");

	assert_ok(define("bad", "3"));
	assert_value("bad", "", 3);
}

static void likwid_counters_stand_for_their_events(void **state)
{
	assert_ok(load(GROUP("PMC1 RD\nPMC10 WR\nPMC1:EDGEDETECT ST\nM0 CAS\nM1 CAS\n",
			     "Sum  of\tall [MB/s]  PMC1+10*PMC10+100*PMC1:EDGEDETECT\n"
			     "Memory M0+M1\nMemory max(M0,16)*true\n"),
		       NULL));
	assert_null(perfcntr_catalog_problem(catalog, 0));
	assert_string_equal(describe("Sum of all [MB/s]").unit, "MB/s");
	assert_value("'Sum of all [MB/s]'", "RD=1 WR=2 ST@PMC1:EDGEDETECT=3", 321);
	assert_value("'Sum of all [MB/s]'", "PMC1=1 PMC10=2 PMC1:EDGEDETECT=3", 321);
	assert_absent("'Sum of all [MB/s]'", "OTHER@PMC1=1 PMC1=1 ST=3", "missing_input");
	assert_value("Memory", "CAS@M0=1 CAS@M1=2", 3);
	assert_absent("Memory", "CAS=1", "missing_input");
	assert_value("'Memory (2)'", "M0=3", 16);
}

static void likwid_groups_share_a_chip(void **state)
{
	use_chip("a630");
	assert_ok(load(GROUP("PMC0 PERF_SP_BUSY_CYCLES\n", "Shader PMC0/time\n"), NULL));
	assert_ok(load(GROUP("PMC0 TP_BUSY_CYCLES\nPMC1 TP_BUSY_CYCLE\n",
			     "Texture PMC0\nTypo PMC1\nSpaced PMC0 / PMC0\n"),
		       NULL));
	assert_value("Shader+Texture", "SP_BUSY_CYCLES=8 TP_BUSY_CYCLES=1 time=2", 5);
	assert_non_null(
		strstr(perfcntr_catalog_problem(catalog, 0), "did you mean TP_BUSY_CYCLES"));
	assert_non_null(strstr(perfcntr_catalog_problem(catalog, 1), "cannot hold spaces"));
}

static void likwid_formula_is_not_cut_at_a_space(void **state)
{
	assert_ok(load(GROUP("P0 A\nP1 B\n",
			     "Share 100 * P0/P1\nShare [%] 1.0E-06* P0\nRest P0 -P1\nRest 100 -P0\n"
			     "Most max(P0, P1)\nC++ P0\nE -P0\nMiss % P1\nPort 0 P1\n"),
		       NULL));
	for (size_t i = 0; i < 5; i++)
		assert_non_null(strstr(perfcntr_catalog_problem(catalog, i), "cannot hold spaces"));
	assert_null(perfcntr_catalog_problem(catalog, 5));
}

static void described_entries_rebuild_the_catalog(void **state)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) };
	struct perfcntr_catalog *original = catalog;

	assert_ok(load("<gfx9><metric name=X block=TA event=1/>"
		       "<metric name=top expr=max(X,16) unit=cycles better=higher/></gfx9>",
		       NULL));
	assert_ok(load(GROUP("P0 A\nP1 B\n", "Most [%] max(P0,16)\nBoth P0+P1\n"), NULL));
	assert_ok(perfcntr_catalog_set_constant(catalog, "K", 0.1));
	assert_ok(perfcntr_catalog_new(NULL, &catalog));
	for (size_t i = 0; i < perfcntr_catalog_count(original); i++) {
		assert_ok(perfcntr_catalog_describe(original, i, &info));
		assert_ok(perfcntr_catalog_define(catalog, &info));
	}
	perfcntr_catalog_free(original);

	assert_value("'Most [%]'*K", "A=3", 1.6);
	assert_partial("Both", "A=3 B=nan", 3);
	assert_absent("top", "X=3", "missing_input");
	assert_int_equal(describe("top").better, PERFCNTR_BETTER_HIGHER);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(chip_brings_counters_constants_and_metrics),
		TEST(device_brings_its_clock),
		TEST(counters_go_by_any_of_their_names),
		TEST(constants_beat_definitions),
		TEST(text_needs_no_path),
		TEST(uuid_depends_on_the_name_alone),
		TEST(xml_is_read_as_rocm_writes_it),
		TEST(xml_is_read_as_people_write_it),
		TEST(sections_inherit_what_their_base_holds_then),
		TEST(chip_picks_its_section_and_its_events),
		TEST(broken_metric_costs_only_itself),
		TEST(likwid_counters_stand_for_their_events),
		TEST(likwid_groups_share_a_chip),
		TEST(likwid_formula_is_not_cut_at_a_space),
		TEST(described_entries_rebuild_the_catalog),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
