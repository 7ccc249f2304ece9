// SPDX-License-Identifier: MIT
#include "fixture.h"

static void arithmetic_is_the_ordinary_kind(void **state)
{
	assert_value("10-3-2", "", 5);
	assert_value("A - 3 + 2", "A=10", 9);
	assert_value("A/2/5*3", "A=100", 30);
	assert_value("-3+A", "A=5", 2);
	assert_value("A*-3", "A=2", -6);
	assert_value("-(A+1)^2", "A=2", -9);
	assert_value("A^3^2", "A=2", 512);
	assert_value("A^-1", "A=4", 0.25);
	assert_value("A%4", "A=-7", -3);
	assert_value("1.E-06+.5+64.+1e+2-1E2-1", "", 1e-6 + .5 + 64. + 1e2 - 1e2 - 1);
	assert_value("0.1234567890123456789e-5", "", 0.1234567890123456789e-5);
}

static void functions_take_their_arguments(void **state)
{
	assert_value("abs(A)+floor(A)+ceil(A)", "A=-1.5", -1.5);
	assert_value("sqrt(A)+cbrt(A)", "A=64", 12);
	assert_value("log(exp(A))+sin(A)+cos(A)+tan(A)+arcsin(A)+atan(A)+acos(1)", "A=0", 1);
	assert_value("min(A,B,3)+10*max(A,B,3)", "A=1 B=2", 31);
	assert_value("sum(A,B,3)+mean(A,B)+avg(A,3)", "A=1 B=2", 9.5);
	assert_value("median(9,A,7,B)", "A=1 B=2", 2);
	assert_value("median(9,A,7,B,8)", "A=1 B=2", 7);
	assert_value("var(A,B,3,6)", "A=1 B=2", 3.5);
}

static void any_column_can_be_named(void **state)
{
	assert_value("cpu0.spc::mean+hist::3", "cpu0.spc::mean=1 hist::3=2", 3);
	assert_value("X[3]/PMC0:STATE=0x3F", "X[3]=6 PMC0:STATE=0x3F=2", 3);
	assert_value("\"d::0-1\"+'it''s'+`a\"b`", "d::0-1=1 it's=2 a\"b=4", 7);
	assert_value("Größe+hits", "Größe=1 HITS=2", 3);
	assert_value("hits", "HITS=2 hits=3", 3);
	assert_absent("Hits", "HITS=2 hits=3", "missing_input");
}

static void zero_divisor_shows_wherever_it_is(void **state)
{
	static const char *const formulas[] = {
		"A/Z",
		"Z/Z",
		"1/(1/0)",
		"1/(A/Z)",
		"min(A/Z,3)",
		"max(-A/Z,3)",
		"0*(A/Z)",
		"(A/Z)^0",
		"exp(-A/Z)",
		"atan(A/Z)",
		"A%Z",
		"A%(1/Z)",
		"log(Z)",
		"sqrt(-A)",
		"1/(A*1e308)",
		"2*A/(A/Z+A)",
		"median(1,2,A/Z)",
	};

	for (size_t i = 0; i < sizeof(formulas) / sizeof(formulas[0]); i++)
		assert_absent(formulas[i], "A=3 Z=0", "divide_by_zero");
}

static void statuses_reach_the_result(void **state)
{
	assert_result(evaluate("A+B", "A=1:scaled B=2"), 3, "scaled");
	assert_partial("A+B", "A=1:scaled B=2:partial", 3);
	assert_value("A", "A=1 B=2:lost", 1);
	assert_absent("A*0", "A=1:asleep", "asleep");
	assert_absent("A", "A=1:stolen", "stolen");
	assert_absent("A/B", "A=nan:reset B=0", "reset");
	assert_absent("A/B", "A=1:scaled B=0", "divide_by_zero");
	assert_absent("1/A", "A=inf", "missing_input");
	assert_absent("min(A,1)", "A=nan", "missing_input");
	assert_absent("A+B", "A=1", "missing_input");
	assert_false(perfcntr_program_can_compute(program, 0));
	assert_value("A", "A=18446744073709549568", 18446744073709549568.0);
}

static void unmeasured_counts_drop_out_of_likwid_sums(void **state)
{
	const char *bandwidth = "likwid(('A'+2*'B')*64/time)";

	assert_value(bandwidth, "A=1 B=2 time=2", 160);
	assert_partial(bandwidth, "A=1 B=nan time=2", 32);
	assert_partial(bandwidth, "B=2 time=2", 128);
	assert_absent(bandwidth, "A=nan B=nan time=2", "missing_input");
	assert_absent(bandwidth, "A=1 B=2 time=nan", "missing_input");
	assert_absent(bandwidth, "A=1 B=nan time=0", "divide_by_zero");
	assert_absent(bandwidth, "A=1 B=nan:asleep time=2", "asleep");
	assert_partial("likwid(sum('A','B'))", "A=1 B=nan", 1);
	assert_absent("likwid('A'/'B')", "A=nan B=2", "missing_input");
	assert_absent("likwid('A'-'B')", "A=1 B=nan", "missing_input");
	assert_absent("likwid(1+'A')", "A=nan", "missing_input");
	assert_absent("'A'+'B'", "A=1 B=nan", "missing_input");
}

static void faults_get_a_caret(void **state)
{
	static const char *const cases[][2] = {
		{ "A+*B", "expected a name, a number or '('\n  A+*B\n    ^" },
		{ "(A", "expected ')'\n  (A\n    ^" },
		{ "A)", "closes nothing\n  A)\n   ^" },
		{ "é B", "expected an operator\n  é B\n    ^" },
		{ "1,5", "expected an operator\n  1,5\n   ^" },
		{ "2*sqr(A)", "did you mean sqrt?\n  2*sqr(A)\n    ^" },
		{ "sqrt(A,B)", "expected ')'" },
		{ "reduce(A, mid)",
		  "expected sum, avr, min or max\n  reduce(A, mid)\n            ^" },
		{ "select(A,[DIMENSION_XCC=[0])", "expected ']'" },
		{ "accumulate(A,FAST)", "expected HIGH_RES" },
		{ "'A", "the quote is not closed" },
		{ "1e999", "too large" },
		{ "", "expected a name" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		assert_int_equal(define("m", cases[i][0]), -EINVAL);
		assert_error_has(cases[i][1]);
	}
	assert_int_equal(perfcntr_catalog_count(catalog), 0);
}

static const char *repeated(const char *piece, size_t times, const char *last)
{
	static char text[200000];
	char *end = text;

	while (times--)
		end = stpcpy(end, piece);
	stpcpy(end, last);
	return text;
}

static void length_and_nesting_are_limited(void **state)
{
	const char *const *pieces = NAMES("(", "-", "A^", "abs(", "reduce(");

	assert_value(repeated("A+", 30000, "A"), "A=1", 30001);
	assert_int_equal(define("m", repeated("A+", 40000, "A")), -E2BIG);
	for (; *pieces; pieces++) {
		assert_int_equal(define("m", repeated(*pieces, 9000, "A")), -EINVAL);
		assert_error_has("nested more than 100 deep");
	}
}

/* m0 = A, and each of the others is twice the one before. */
static void define_doublings(int count)
{
	char name[16], formula[32];

	assert_ok(define("m0", "A"));
	for (int i = 1; i <= count; i++) {
		snprintf(name, sizeof(name), "m%d", i);
		snprintf(formula, sizeof(formula), "m%d+m%d", i - 1, i - 1);
		assert_ok(define(name, formula));
	}
}

static void expansion_is_shared_and_limited(void **state)
{
	define_doublings(5000);
	assert_value("m100", "A=1", 0x1p100);
	assert_int_equal(compile(NAMES("m5000"), NAMES("A"), true), -E2BIG);
	assert_error_has("more than 200 metrics");

	assert_ok(define("vast", "reduce(X*reduce(X*reduce(X,sum),sum),sum)"));
	assert_int_equal(compile(NAMES("vast"), NAMES("X[0]", "X[60000]"), true), -E2BIG);
}

static void cycle_names_its_chain(void **state)
{
	assert_ok(define("top", "a+1"));
	assert_ok(define("a", "b*2"));
	assert_ok(define("b", "reduce(c,sum)"));
	assert_ok(define("c", "a"));
	assert_int_equal(compile(NAMES("top"), NULL, true), -ELOOP);
	assert_error_has(": a -> b -> c -> a");
}

static void stored_column_stands_in_for_absent_inputs(void **state)
{
	assert_ok(define("ratio", "A/B"));
	assert_value("ratio", "A=6 B=2 ratio=9", 3);
	assert_value("ratio*2", "A=6 RATIO=9", 18);

	assert_ok(define("VALUInsts", "vALUInsts/waves"));
	assert_value("VALUInsts", "vALUInsts=6 waves=2", 3);
	assert_absent("VALUInsts", "vALUInsts=6", "missing_input");

	assert_ok(define("LdsConflict", "A"));
	assert_ok(define("LDSConflict", "B"));
	assert_absent("LdsConflict", "LDSConflict=1", "missing_input");
}

static void inputs_are_what_the_outputs_need(void **state)
{
	const size_t *needs;

	assert_ok(define("x", "D/B"));
	assert_ok(define("y", "A+absent"));
	assert_ok(compile(NAMES("x", "y", "C"), NAMES("A", "B", "C", "D"), true));
	assert_int_equal(perfcntr_program_num_inputs(program), 3);
	assert_string_equal(perfcntr_program_input_name(program, 0), "B");
	assert_int_equal(perfcntr_program_input_column(program, 2), 3);
	assert_int_equal(perfcntr_program_needs(program, 0, &needs), 2);
	assert_true(needs[0] == 0 && needs[1] == 2);
	assert_int_equal(perfcntr_program_needs(program, 1, &needs), 0);

	assert_int_equal(compile(NAMES("y"), NAMES("A", "absint"), false), -ENOENT);
	assert_error_has("y needs absent");
	assert_error_has("did you mean absint?");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(arithmetic_is_the_ordinary_kind),
		TEST(functions_take_their_arguments),
		TEST(any_column_can_be_named),
		TEST(zero_divisor_shows_wherever_it_is),
		TEST(statuses_reach_the_result),
		TEST(unmeasured_counts_drop_out_of_likwid_sums),
		TEST(faults_get_a_caret),
		TEST(length_and_nesting_are_limited),
		TEST(expansion_is_shared_and_limited),
		TEST(cycle_names_its_chain),
		TEST(stored_column_stands_in_for_absent_inputs),
		TEST(inputs_are_what_the_outputs_need),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
