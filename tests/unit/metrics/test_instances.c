// SPDX-License-Identifier: MIT
/* ROCm's counters, which have an instance in each unit of a block. */
#include "fixture.h"

#define THREE "X[0]=1 X[2]=6 X[1]=2 Y[0]=1 Y[1]=4 Y[2]=3 N=2"

static void reductions_cover_every_instance(void **state)
{
	assert_value("reduce(X,sum)", THREE, 9);
	assert_value("reduce(X, avr)", THREE, 3);
	assert_value("reduce(x,min)+10*max(X)", THREE, 61);
	assert_value("reduce(N*X/Y,max)", THREE, 4);
	assert_value("reduce(X-reduce(Y,min),sum)", THREE, 6);
	assert_value("reduce(N,max)", THREE, 2);
	assert_value("X/Y", THREE, 9.0 / 8);

	assert_ok(define("ratio", "X/Y"));
	assert_value("reduce(ratio,min)+ratio", THREE, 0.5 + 9.0 / 8);
}

static void old_forms_take_the_first_instances(void **state)
{
	assert_value("sum(X,2)", THREE, 3);
	assert_value("avr(X,3)", THREE, 3);
	assert_value("max(X,2)+10*min(Y,3)", THREE, 12);
	assert_value("max(N,16)", THREE, 16);
	assert_value("max(X,1)", THREE, 9);
	assert_value("likwid(max(X,16)+sum(N,3))", THREE, 21);
}

static void missing_instances_are_not_passed_off(void **state)
{
	assert_partial("sum(X,16)", THREE, 9);
	assert_partial("reduce(X,avr)*2", "X[0]=1 X[2]=5", 6);
	assert_partial("TCC_HIT", "TCC_HIT[0]=1 TCC_MISS[0]=2 TCC_MISS[1]=2", 1);
	assert_absent("reduce(X,sum)", "X[0]=1 X[1]=nan", "missing_input");

	assert_ok(define("X_sum", "sum(X,2)"));
	assert_value("X_sum", "X[0]=1 X[1]=2 X_sum=7", 3);
	assert_value("X_sum", "X[0]=1 X_sum=7", 7);
}

static void sum_of_instances_is_not_their_maximum(void **state)
{
	assert_ok(load("<gfx942><metric name=TA_BUSY block=TA event=1/></gfx942>", NULL));
	assert_absent("max(TA_BUSY,16)", "TA_BUSY=99", "missing_input");
	assert_absent("avr(TA_BUSY,16)", "TA_BUSY=99", "missing_input");
	assert_value("sum(TA_BUSY,16)", "TA_BUSY=99", 99);

	assert_ok(perfcntr_catalog_set_constant(catalog, "summed_columns", 1));
	assert_value("reduce(2*A-B/2,sum)", "A=3 B=2", 5);
	assert_absent("reduce(A/B,sum)", "A=3 B=2", "missing_input");
	assert_absent("reduce(A+1,sum)", "A=3", "missing_input");
	assert_absent("reduce(TA_BUSY,avr)", "TA_BUSY=99", "missing_input");
	assert_absent("reduce(GRBM_COUNT,max)", "GRBM_COUNT=8", "missing_input");
	assert_int_equal(compile(NAMES("result"), NAMES("GRBM_COUNT"), false), -ENOENT);
	assert_error_has("each instance of GRBM_COUNT");

	assert_ok(load("<gfx90a></gfx90a>", NULL));
	assert_value("reduce(GRBM_COUNT,max)", "GRBM_COUNT=8", 8);
	assert_absent("reduce(TA_BUSY,max)", "TA_BUSY=99", "missing_input");
}

static void accumulated_counter_is_an_input_of_its_own(void **state)
{
	const char *joined = "A=1 SQ_ACCUM_PREV_HIRES=10 B=2 SQ_ACCUM_PREV_HIRES_7=20 C=3 D=4";

	assert_value("reduce(accumulate(B, HIGH_RES),sum)", joined, 20);
	assert_value("accumulate(A,HIGH_RES)+accumulate(C,NONE)", joined, 13);
	assert_absent("accumulate(C,HIGH_RES)", joined, "missing_input");
	assert_absent("accumulate(D,HIGH_RES)", joined, "missing_input");
	assert_absent("accumulate(A,LOW_RES)", joined, "missing_input");
	assert_value("accumulate(A,LOW_RES)", "A=1 SQ_ACCUM_PREV=5", 5);
	assert_value("accumulate(A,HIGH_RES)", "A_ACCUM=5", 5);
}

static void only_a_stored_column_gives_what_needs_dimensions(void **state)
{
	assert_ok(define("first",
			 "reduce(select(X, [DIMENSION_XCC=[0], DIMENSION_WGP=[1,2]]), sum)"));
	assert_ok(define("most", "reduce(reduce(X,sum,[DIMENSION_INSTANCE]),max)"));
	assert_absent("first", THREE, "missing_input");
	assert_absent("most", THREE, "missing_input");
	assert_int_equal(compile(NAMES("result"), NAMES("X"), false), -ENOENT);
	assert_error_has("by dimension");
	assert_value("most/first", "X=9 first=2 most=6", 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(reductions_cover_every_instance),
		TEST(old_forms_take_the_first_instances),
		TEST(missing_instances_are_not_passed_off),
		TEST(sum_of_instances_is_not_their_maximum),
		TEST(only_a_stored_column_gives_what_needs_dimensions),
		TEST(accumulated_counter_is_an_input_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
