// SPDX-License-Identifier: MIT
#include <math.h>

#include "fixture.h"

#define CYCLES_PER_US 600

struct tally {
	uint64_t samples, lost, duration_ns, count, spoiled;
	enum perfcntr_status reason;
};

static struct perfcntr_counters *stream(uint64_t period_ns, size_t capacity)
{
	struct perfcntr_counters *counters = RESERVE("SP_ALU_WORKING_CYCLES", "CP_ALWAYS_COUNT");
	struct perfcntr_stream_opts opts = { sizeof(opts), period_ns, capacity, 0 };

	assert_ok(perfcntr_counters_start_stream(counters, &opts));
	return counters;
}

/* Stops a stream and adds up its first column. The second must match each sample's length. */
static struct tally finish(struct perfcntr_counters *counters)
{
	struct perfcntr_block *block;
	struct tally tally = { 0 };
	int count;

	assert_ok(perfcntr_block_new(2, 7, &block));
	assert_ok(perfcntr_counters_stop_stream(counters));
	while ((count = perfcntr_counters_read_stream(counters, block, -1)) > 0) {
		for (int i = 0; i < count; i++) {
			assert_int_equal(block->row[i], tally.samples++);
			tally.lost += block->lost[i];
			tally.duration_ns += block->duration_ns[i];
			if (block->status[i]) {
				assert_true(isnan(block->values[i]));
				tally.spoiled++;
				tally.reason = block->status[i];
			} else {
				tally.count += block->values[i];
			}
			if (!block->status[7 + i])
				assert_int_equal(block->values[7 + i],
						 block->duration_ns[i] / US * CYCLES_PER_US);
		}
	}
	assert_ok(count);
	perfcntr_block_free(block);
	return tally;
}

static void sixteen_periods_agree_on_a_burst(void **state)
{
	open_device("a630");
	for (uint64_t i = 1; i <= 16; i++)
		stream(i * i * 100 * US, 0);
	wait_for(33 * MS);
	inject(COUNT_SP_ALU "123456789");
	wait_for(67 * MS);
	for (uint64_t i = 1; i <= 16; i++) {
		struct tally tally = finish(sets[i - 1]);

		assert_int_equal(tally.count, 123456789);
		assert_int_equal(tally.duration_ns, 100 * MS);
		assert_int_equal(tally.lost + tally.spoiled, 0);
		/* The first may be short, to fall into step with another stream. */
		assert_in_range(tally.samples, 1000 / (i * i), 1000 / (i * i) + 2);
	}
}

static void overflow_is_counted_and_totals_stay_exact(void **state)
{
	struct tally tally;

	open_device("a630");
	stream(MS, 7);
	wait_for(50 * MS);
	inject(COUNT_SP_ALU "77");
	wait_for(50 * MS + 500 * US);
	tally = finish(sets[0]);
	assert_int_equal(tally.count, 77);
	assert_int_equal(tally.duration_ns, 100 * MS + 500 * US);
	assert_int_equal(tally.samples, 7);
	assert_int_equal(tally.lost, 101 - 7);
}

static void a_carry_of_lo_costs_no_sample(void **state)
{
	struct tally tally;

	open_device("a630");
	stream(100 * US, 0);
	for (int i = 0; i < 5; i++) {
		wait_for(MS);
		inject(COUNT_SP_ALU "0xffffffff");
	}
	wait_for(35 * MS);
	tally = finish(sets[0]);
	assert_int_equal(tally.count, 5 * 0xffffffffULL);
	assert_int_equal(tally.samples, 400);
}

static void a_lap_of_lo_withdraws_its_window(void **state)
{
	struct tally tally;

	open_device("a630");
	stream(100 * US, 0);
	wait_for(25 * MS);
	inject(COUNT_SP_ALU "0x100000005");
	wait_for(35 * MS);
	tally = finish(sets[0]);
	assert_int_equal(tally.count, 0x100000005);
	assert_int_equal(tally.lost, 199);
	assert_int_equal(tally.samples + tally.lost, 600);
	assert_int_equal(tally.spoiled, 0);
}

static void a_thiefs_counts_are_never_published(void **state)
{
	struct tally tally;

	open_device("a630,at=25ms:steal:SP:23:7,at=26ms:count:SP:7:1000,at=45ms:count:SP:1:9");
	stream(100 * US, 0);
	wait_for(60 * MS);
	tally = finish(sets[0]);
	assert_int_equal(tally.count, 9);
	assert_int_equal(tally.spoiled, 1);
	assert_int_equal(tally.reason, PERFCNTR_STOLEN);
}

static void a_reset_spoils_one_sample(void **state)
{
	struct tally tally;

	open_device("a630,at=250ms:reset");
	stream(100 * MS, 0);
	wait_for(500 * MS);
	tally = finish(sets[0]);
	assert_int_equal(tally.samples, 5);
	assert_int_equal(tally.spoiled, 1);
	assert_int_equal(tally.reason, PERFCNTR_RESET);
}

static void a_wait_ends_at_the_watermark_or_the_timeout(void **state)
{
	struct perfcntr_stream_opts opts = { sizeof(opts), MS, 0, 5 };
	struct perfcntr_block *block;

	open_device("a630");
	assert_ok(perfcntr_block_new(1, 64, &block));
	assert_ok(perfcntr_counters_start_stream(RESERVE("CP_ALWAYS_COUNT"), &opts));
	assert_in_range(perfcntr_counters_read_stream(sets[0], block, -1), 4, 5);
	assert_int_equal(perfcntr_counters_read_stream(sets[0], block, 500 * US), 0);
	assert_int_equal(perfcntr_counters_read_stream(sets[0], block, -1), 5);
	perfcntr_block_free(block);
}

static void limits_are_refused_by_name(void **state)
{
	struct perfcntr_stream_opts opts = { sizeof(opts), 99 * US, 0, 0 };
	struct perfcntr_counters *counters;

	open_device("a630");
	counters = RESERVE("CP_ALWAYS_COUNT");
	assert_int_equal(perfcntr_counters_start_stream(counters, &opts), -ERANGE);
	assert_error_has("100us");
	opts = (struct perfcntr_stream_opts){ sizeof(opts), MS, 1 << 30, 0 };
	assert_int_equal(perfcntr_counters_start_stream(counters, &opts), -ERANGE);
	assert_error_has("can keep");
	for (int i = 0; i < 64; i++)
		stream(100 * MS, 0);
	assert_int_equal(perfcntr_counters_start_stream(counters, NULL), -EUSERS);
	assert_error_has("64 streams");
	assert_int_equal(perfcntr_counters_start_stream(sets[1], NULL), -EEXIST);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_DEVICE(sixteen_periods_agree_on_a_burst),
		ON_DEVICE(overflow_is_counted_and_totals_stay_exact),
		ON_DEVICE(a_carry_of_lo_costs_no_sample),
		ON_DEVICE(a_lap_of_lo_withdraws_its_window),
		ON_DEVICE(a_thiefs_counts_are_never_published),
		ON_DEVICE(a_reset_spoils_one_sample),
		ON_DEVICE(a_wait_ends_at_the_watermark_or_the_timeout),
		ON_DEVICE(limits_are_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
