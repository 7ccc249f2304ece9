// SPDX-License-Identifier: MIT
#include "fixture.h"

enum {
	RATIO,
	COUNT,
	RATE,
	ACROSS,
	CYCLES,
	CHANNELS,
	NUM_OUTPUTS
};
enum {
	A,
	B,
	C,
	TIME,
	CLOCK,
	NUM_INPUTS
};

static struct perfcntr_block *block;
static double values[NUM_OUTPUTS], shares[NUM_OUTPUTS];
static uint8_t statuses[NUM_OUTPUTS];

#define assert_total(output, value, status) \
	assert_result(((struct result){ values[output], statuses[output] }), value, status)

/* An absent count is NAN, and has the status @why. */
static void add(uint32_t pass, double seconds, double a, double b, double c, uint8_t why)
{
	const double cells[] = { a, b, c, seconds, 0.1 };
	size_t sample;

	if (!block)
		assert_ok(perfcntr_block_new(NUM_INPUTS, 4096, &block));
	sample = block->num_samples++;
	for (size_t i = 0; i < NUM_INPUTS; i++) {
		block->values[i * block->capacity + sample] = cells[i];
		block->status[i * block->capacity + sample] = isnan(cells[i]) ? why : PERFCNTR_OK;
	}
	block->pass[sample] = pass;
	block->duration_ns[sample] = (uint64_t)(seconds * 1e9);
}

static void total(bool replayed)
{
	static const bool levels[NUM_INPUTS] = { [CLOCK] = true };
	struct perfcntr_totals_opts opts = { sizeof(opts), replayed, levels };
	struct perfcntr_totals *totals;

	assert_ok(define("ratio", "A/B") || define("rate", "A/time") || define("across", "A/C") ||
		  define("cycles", "C*clock") || define("channels", "likwid('A'+'B')"));
	assert_ok(compile(NAMES("ratio", "A", "rate", "across", "cycles", "channels"),
			  NAMES("A", "B", "C", "time", "clock"), false));
	assert_ok(perfcntr_totals_new(program, &opts, &totals));
	assert_ok(perfcntr_totals_add(totals, block, 0, block->num_samples));
	perfcntr_totals_clear(totals);
	perfcntr_totals_get(totals, values, statuses, NULL);
	assert_total(COUNT, NAN, "missing_input");

	assert_int_equal(perfcntr_totals_add(totals, block, 1, block->capacity), -EINVAL);
	assert_ok(perfcntr_totals_add(totals, block, 0, 1));
	assert_ok(perfcntr_totals_add(totals, block, 1, block->num_samples - 1));
	perfcntr_totals_get(totals, values, statuses, shares);
	perfcntr_totals_free(totals);
	perfcntr_block_free(block);
	block = NULL;
}

static void ratio_is_the_ratio_of_the_sums(void **state)
{
	add(0, 1, 1, 0, 10, 0);
	add(0, 3, 2, 4, 10, 0);
	add(0, 2, 9, 4, 20, 0);
	total(false);
	assert_total(RATIO, 1.5, "ok");
	assert_total(RATE, 2, "ok");
	assert_total(CYCLES, 40 * 0.1, "ok");
	assert_true(shares[RATIO] == 1);
}

static void short_samples_add_up_without_drift(void **state)
{
	for (int i = 0; i < 1000; i++)
		add(0, 0.001, 6e5, 1, 1, 0);
	total(false);
	assert_total(RATE, 6e8, "ok");
}

static void passes_are_scaled_and_never_stitched(void **state)
{
	add(1, 2, NAN, NAN, 30, PERFCNTR_MISSING_INPUT);
	add(0, 1, 6, 2, NAN, PERFCNTR_MISSING_INPUT);
	add(2, 1, NAN, NAN, NAN, PERFCNTR_MISSING_INPUT);
	total(false);
	assert_total(COUNT, 24, "scaled");
	assert_total(RATIO, 3, "scaled");
	assert_total(RATE, 6, "scaled");
	assert_total(CYCLES, 60 * 0.1, "scaled");
	assert_total(ACROSS, NAN, "missing_input");
	assert_true(shares[COUNT] == 0.25 && shares[CYCLES] == 0.5 && shares[ACROSS] == 0);
}

static void counter_in_two_passes_serves_each_separately(void **state)
{
	add(0, 1, 6, 2, NAN, PERFCNTR_MISSING_INPUT);
	add(1, 1, 10, NAN, 5, PERFCNTR_MISSING_INPUT);
	total(false);
	assert_total(COUNT, 16, "ok");
	assert_total(RATIO, 3, "scaled");
	assert_total(ACROSS, 2, "scaled");
}

static void replays_are_not_added_up(void **state)
{
	add(0, 1, 2, 1, NAN, PERFCNTR_MISSING_INPUT);
	add(0, 1, 4, 1, NAN, PERFCNTR_MISSING_INPUT);
	add(1, 2, 10, NAN, 5, PERFCNTR_MISSING_INPUT);
	total(true);
	assert_total(COUNT, 6, "ok");
	assert_total(RATE, 3, "ok");
	assert_total(ACROSS, 2, "ok");
	assert_true(shares[ACROSS] == 1);
}

static void faults_leave_a_partial_total_or_their_status(void **state)
{
	add(0, 3, NAN, NAN, NAN, PERFCNTR_ASLEEP);
	add(0, 1, 6, 2, NAN, PERFCNTR_STOLEN);
	total(false);
	assert_total(COUNT, 6, "partial");
	assert_total(RATE, 6, "partial");
	assert_total(CYCLES, NAN, "stolen");
	assert_true(shares[COUNT] == 0.25);
}

static void empty_cells_spoil_only_what_needs_them(void **state)
{
	for (int i = 0; i < 1000; i++) {
		add(0, 0, 5, NAN, 1, PERFCNTR_OK);
		add(0, 0, 6, 2, 1, 0);
		add(0, 0, NAN, 7, 1, PERFCNTR_MISSING_INPUT);
	}
	total(false);
	assert_total(RATIO, 3, "partial");
	assert_total(COUNT, 11000, "partial");
	assert_total(CYCLES, 3000 * 0.1, "ok");
	assert_total(RATE, NAN, "divide_by_zero");
	assert_total(CHANNELS, 20000, "partial");
	assert_true(shares[RATIO] == 1.0 / 3);
}

static void channel_that_is_never_measured_drops_out(void **state)
{
	add(0, 1, 5, NAN, 1, PERFCNTR_MISSING_INPUT);
	add(0, 1, 6, NAN, 1, PERFCNTR_MISSING_INPUT);
	total(false);
	assert_total(CHANNELS, 11, "partial");
	assert_total(RATIO, NAN, "missing_input");
}

static void gaps_of_unknown_length_still_lower_the_share(void **state)
{
	add(0, 1, 5, 1, 1, 0);
	for (int i = 0; i < 3; i++)
		add(0, 0, NAN, NAN, NAN, PERFCNTR_LOST);
	total(false);
	assert_total(RATIO, 5, "partial");
	assert_true(shares[RATIO] == 0.25);
}

/* Count i lacks sample i, so no two ratios have the same sum of B. */
static void each_of_many_gaps_leaves_its_own_total(void **state)
{
	enum {
		MANY = 40
	};
	const char *outputs[MANY + 1] = { 0 }, *columns[MANY + 2] = { [MANY] = "B" };
	char names[MANY][8], formulas[MANY][16];
	struct perfcntr_totals *totals;
	struct perfcntr_block *samples;
	double results[MANY];
	uint8_t status[MANY];

	assert_ok(perfcntr_block_new(MANY + 1, MANY, &samples));
	for (int i = 0; i < MANY; i++) {
		sprintf(names[i], "m%d", i);
		sprintf(formulas[i], "1/B*A%d", i);
		assert_ok(define(names[i], formulas[i]));
		outputs[i] = names[i];
		columns[i] = strchr(formulas[i], 'A');
		for (int j = 0; j < MANY; j++)
			samples->values[i * MANY + j] = i == j ? NAN : 3;
		samples->values[MANY * MANY + i] = i;
		samples->row[i] = i;
	}
	assert_ok(compile(outputs, columns, false));
	assert_ok(perfcntr_totals_new(program, NULL, &totals));
	assert_ok(perfcntr_totals_add(totals, samples, 0, MANY));
	perfcntr_totals_get(totals, results, status, NULL);
	for (int i = 0; i < MANY; i++)
		assert_result(((struct result){ results[i], status[i] }),
			      1 / (MANY * (MANY - 1) / 2.0 - i) * (3 * (MANY - 1)), "partial");
	perfcntr_totals_free(totals);
	perfcntr_block_free(samples);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(ratio_is_the_ratio_of_the_sums),
		TEST(short_samples_add_up_without_drift),
		TEST(passes_are_scaled_and_never_stitched),
		TEST(counter_in_two_passes_serves_each_separately),
		TEST(replays_are_not_added_up),
		TEST(faults_leave_a_partial_total_or_their_status),
		TEST(empty_cells_spoil_only_what_needs_them),
		TEST(channel_that_is_never_measured_drops_out),
		TEST(gaps_of_unknown_length_still_lower_the_share),
		TEST(each_of_many_gaps_leaves_its_own_total),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
