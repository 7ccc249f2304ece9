// SPDX-License-Identifier: MIT
/* Bytes go in through a pipe; records, gaps and times come out. 19200 ticks are a millisecond. */
#include <fcntl.h>
#include <unistd.h>

#include "backend/msm/decoder.h"
#include "backend/tally.h"
#include "../check.h"

#define MS 1000000ULL
#define TICKS_PER_MS 19200ULL

static struct perfcntr_decoder decoder;
static int ends[2];

/* The stream opens at 1000 ms, and the GPU's clock reads 50 ms at 1050 ms. */
static int set_up(void **state)
{
	if (pipe2(ends, O_NONBLOCK) || perfcntr_decoder_init(&decoder, 1, 256, 1000 * MS))
		return -1;
	decoder.clock_ticks = 50 * TICKS_PER_MS;
	decoder.clock_ns = 1050 * MS;
	return 0;
}

static int tear_down(void **state)
{
	perfcntr_decoder_destroy(&decoder);
	return close(ends[0]) || close(ends[1]);
}

static void send_record(u64 gpu_ms, u32 seqno)
{
	u64 words[] = { gpu_ms * TICKS_PER_MS, seqno, 0 };

	assert_int_equal(write(ends[1], words, sizeof(words)), sizeof(words));
}

static u64 next_time(u64 now_ms, enum perfcntr_status gap)
{
	struct perfcntr_decoded decoded;

	if (!perfcntr_decoder_next(&decoder, now_ms * MS, &decoded)) {
		assert_ok(perfcntr_decoder_fill(&decoder, ends[0]));
		assert_true(perfcntr_decoder_next(&decoder, now_ms * MS, &decoded));
	}
	assert_int_equal(decoded.gap, gap);
	return decoded.time_ns;
}

static void a_record_split_at_any_byte_is_put_together(void **state)
{
	for (u64 cut = 1; cut < 24; cut++) {
		u64 words[] = { cut * TICKS_PER_MS, cut, 0x0123456789abcdef + cut };
		struct perfcntr_decoded decoded;

		assert_int_equal(write(ends[1], words, cut), cut);
		assert_ok(perfcntr_decoder_fill(&decoder, ends[0]));
		assert_false(perfcntr_decoder_next(&decoder, 1050 * MS, &decoded));
		assert_int_equal(write(ends[1], (char *)words + cut, 24 - cut), 24 - cut);
		assert_ok(perfcntr_decoder_fill(&decoder, ends[0]));
		assert_true(perfcntr_decoder_next(&decoder, 1050 * MS, &decoded));
		assert_int_equal(decoded.record->values[0], 0x0123456789abcdef + cut);
		assert_int_equal(decoded.time_ns, (1000 + cut) * MS);
		assert_false(perfcntr_decoder_next(&decoder, 1050 * MS, &decoded));
	}
}

static void every_break_in_the_sequence_is_a_gap(void **state)
{
	send_record(1, 0);
	send_record(2, 1);
	send_record(10, 0);
	send_record(20, 0);
	send_record(21, 1);
	send_record(22, 3);
	assert_int_equal(next_time(1050, PERFCNTR_ASLEEP), 1001 * MS);
	assert_int_equal(next_time(1050, PERFCNTR_OK), 1002 * MS);
	assert_int_equal(next_time(1050, PERFCNTR_ASLEEP), 1010 * MS);
	assert_int_equal(next_time(1050, PERFCNTR_ASLEEP), 1020 * MS);
	assert_int_equal(next_time(1050, PERFCNTR_OK), 1021 * MS);
	assert_int_equal(next_time(1050, PERFCNTR_LOST), 1022 * MS);
}

static void a_restart_after_a_full_buffer_is_a_loss(void **state)
{
	/* 256 bytes hold ten records. */
	for (u32 i = 0; i < 10; i++)
		send_record(1 + i, i);
	for (u32 i = 0; i < 10; i++)
		next_time(1050, i ? PERFCNTR_OK : PERFCNTR_ASLEEP);
	assert_ok(perfcntr_decoder_fill(&decoder, ends[0]));
	send_record(30, 0);
	send_record(40, 0);
	next_time(1050, PERFCNTR_LOST);
	next_time(1050, PERFCNTR_ASLEEP);
}

static void records_from_before_the_gpu_clock_restarted_stay_in_the_past(void **state)
{
	u64 first;

	send_record(9000, 0);
	send_record(9010, 1);
	send_record(49, 0);
	first = next_time(1050, PERFCNTR_ASLEEP);
	assert_in_range(first, 1000 * MS, 1040 * MS);
	assert_in_range(next_time(1050, PERFCNTR_OK) - first, 10 * MS - 5000, 10 * MS + 5000);
	assert_in_range(next_time(1050, PERFCNTR_ASLEEP), first + 10 * MS, 1050 * MS + 5001);
}

static void times_follow_a_system_clock_that_drifts(void **state)
{
	u64 time_ns = 0;

	/* For an hour, it gains 200 parts in a million. */
	for (u64 second = 1; second <= 3600; second++) {
		decoder.clock_ticks = second * 1000 * TICKS_PER_MS;
		decoder.clock_ns = 1000 * MS + second * 1000200000;
		send_record(second * 1000, second - 1);
		time_ns = next_time(decoder.clock_ns / MS + 1,
				    second > 1 ? PERFCNTR_OK : PERFCNTR_ASLEEP);
	}
	assert_int_equal(time_ns, (1000 + 3600720) * MS);
}

static void one_counter_going_down_voids_them_all(void **state)
{
	struct perfcntr_tally tally;

	perfcntr_tally_init(&tally, 2);
	perfcntr_tally_update(&tally, (u64[]){ 10, 1000 });
	perfcntr_tally_update(&tally, (u64[]){ 15, 1100 });
	perfcntr_tally_update(&tally, (u64[]){ 500, 20 });
	perfcntr_tally_update(&tally, (u64[]){ 501, 22 });
	assert_int_equal(tally.readings[0].total, 6);
	assert_int_equal(tally.readings[1].total, 102);
	assert_int_equal(tally.readings[0].gaps, 1);
	assert_int_equal(tally.readings[0].last_gap, PERFCNTR_RESET);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_record_split_at_any_byte_is_put_together),
		TEST(every_break_in_the_sequence_is_a_gap),
		TEST(a_restart_after_a_full_buffer_is_a_loss),
		TEST(records_from_before_the_gpu_clock_restarted_stay_in_the_past),
		TEST(times_follow_a_system_clock_that_drifts),
		TEST(one_counter_going_down_voids_them_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
