// SPDX-License-Identifier: MIT
/* What the library's sim device cannot show: each register access, and writes through a ring. */
#include "../../../kernel/sim/sim.h"
#include "../check.h"

#define ALU_WORKING 1 /* SP's id for it, on a5xx and a6xx */

static struct bench {
	struct perfcntr_sim sim;
	struct perfcntr_hw_ops ops;
	struct perfcntr_core core;
	struct perfcntr_core_claim claim;
	u32 reads_of[PERFCNTR_SIM_REGISTERS];
	u64 now;
} b;

static u32 counted_read(struct perfcntr_hw *hw, u32 reg)
{
	b.reads_of[reg]++;
	return perfcntr_sim_ops.read(hw, reg);
}

static void start(const char *chip)
{
	memset(&b, 0, sizeof(b));
	assert_ok(perfcntr_sim_init(&b.sim, perfcntr_table_chip_by_name(chip), "none", 1, 0));
	b.ops = perfcntr_sim_ops;
	b.ops.read = counted_read;
	b.sim.hw.ops = &b.ops;
	perfcntr_core_init(&b.core, &b.sim.hw);
}

static void inject(const char *text)
{
	struct perfcntr_sim_fault fault;

	assert_ok(perfcntr_sim_parse_fault(&b.sim, text, &fault));
	perfcntr_sim_inject(&b.sim, &fault, b.now);
}

static struct perfcntr_ioc_counter counter(const char *group, u32 id)
{
	return (struct perfcntr_ioc_counter){
		.group = perfcntr_table_group(b.core.gen, group) - b.core.gen->groups,
		.countable = id,
	};
}

static void claim(struct perfcntr_ioc_counter *counters, u32 count)
{
	u32 failed;

	assert_ok(perfcntr_core_claim(&b.core, &b.claim, counters, count, &failed, b.now));
}

static struct perfcntr_ioc_value read_first(void)
{
	struct perfcntr_ioc_value values[PERFCNTR_IOC_MAX_COUNTERS];

	perfcntr_core_read(&b.core, &b.claim, values, b.now);
	return values[0];
}

static void claim_alu_through_the_ring(void)
{
	struct perfcntr_ioc_counter alu = counter("SP", ALU_WORKING);

	b.claim.ring = true;
	claim(&alu, 1);
}

/* Plays the library and the ring. @rival, if any, gets in before the commit. */
static u8 run_job(const char *rival)
{
	struct perfcntr_ioc_write write;
	u64 token;

	assert_int_equal(perfcntr_core_get_pending(&b.core, &b.claim, &write, &token, b.now), 1);
	perfcntr_sim_ops.write(&b.sim.hw, write.reg, write.value);
	if (rival)
		inject(rival);
	perfcntr_core_commit(&b.core, &b.claim, token, b.now);
	return read_first().status;
}

static void assert_counts_alu(void)
{
	struct perfcntr_ioc_value before = read_first(), after;

	inject("count SP 1 77");
	after = read_first();
	assert_int_equal(before.status, PERFCNTR_IOC_COUNTING);
	assert_int_equal(after.gaps, before.gaps);
	assert_int_equal(after.total - before.total, 77);
}

static u32 reads_within(u32 first, u32 last)
{
	u32 reads = 0;

	while (first <= last)
		reads += b.reads_of[first++];
	return reads;
}

/* The ranges are those that msm's a5xx_gpu.c leaves to its crash dumper. */
static u32 reads_out_of_reach(void)
{
	return reads_within(0xe00, 0xe31) + reads_within(0xec0, 0xeff) + reads_within(0xf00, 0xf1b);
}

static void a5xx_never_reads_the_selects_that_are_out_of_reach(void **state)
{
	struct perfcntr_ioc_counter counters[4];

	start("a530");
	counters[0] = counter("SP", ALU_WORKING);
	counters[1] = counter("TP", 1);
	counters[2] = counter("HLSQ", 1);
	counters[3] = counter("UCHE", 1);
	claim(counters, ARRAY_SIZE(counters));
	assert_counts_alu();
	inject("reset");
	assert_counts_alu();
	assert_int_equal(reads_out_of_reach(), 0);
	assert_true(reads_within(0xea0, 0xea7) > 0); /* UCHE's selects */

	start("a530");
	claim_alu_through_the_ring();
	assert_int_equal(run_job(NULL), PERFCNTR_IOC_COUNTING);
	assert_counts_alu();
	assert_int_equal(reads_out_of_reach(), 0);
}

static void a_mute_select_counts_after_its_second_job(void **state)
{
	static const char *const faults[] = { "mute SP 0", "mute SP 0xdeafbead" };

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		start("a630");
		inject(faults[i]);
		claim_alu_through_the_ring();
		assert_int_equal(run_job(NULL), PERFCNTR_IOC_STOLEN);
		assert_int_equal(run_job(NULL), PERFCNTR_IOC_COUNTING);
		assert_counts_alu();
	}
}

static void a_rival_that_wins_every_job_is_not_taken_for_a_mute_select(void **state)
{
	start("a630");
	claim_alu_through_the_ring();
	for (int i = 0; i < 10; i++)
		assert_int_equal(run_job("steal SP 23 7"), PERFCNTR_IOC_STOLEN);
	assert_int_equal(run_job(NULL), PERFCNTR_IOC_COUNTING);
	inject("steal SP 23 7");
	assert_int_equal(read_first().status, PERFCNTR_IOC_STOLEN);
}

/* The module has preemption off while it measures, so clients must not add to that step. */
static void the_most_streams_are_measured_with_the_reads_of_one_and_no_record(void **state)
{
	static struct perfcntr_core_stream streams[PERFCNTR_IOC_MAX_STREAMS];
	struct perfcntr_ioc_stream config = { NSEC_PER_MSEC, 4, 1, 0, 0 };
	struct perfcntr_ioc_counter counters[PERFCNTR_IOC_MAX_COUNTERS];
	u64 reads;

	start("a630");
	for (u32 i = 0; i < ARRAY_SIZE(counters); i++)
		counters[i] = counter("SP", i % 20);
	claim(counters, ARRAY_SIZE(counters));
	perfcntr_core_run(&b.core, 0);
	assert_ok(perfcntr_core_size_stream(&b.claim, &config));
	for (u32 i = 0; i < ARRAY_SIZE(streams); i++)
		assert_ok(perfcntr_core_start_stream(&b.core, &streams[i], &b.claim, &config,
						     calloc(1, config.map_size), 0));

	reads = b.sim.reads;
	perfcntr_core_measure(&b.core, NSEC_PER_MSEC);
	/* Each slot's lo, hi and select; the enable; the cycle counter's lo and hi. */
	assert_int_equal(b.sim.reads - reads, 20 * 3 + 3);

	reads = b.sim.reads;
	for (u32 i = 0; i < ARRAY_SIZE(streams); i++) {
		assert_int_equal(streams[i].staged, 1);
		perfcntr_core_record(&streams[i], NSEC_PER_MSEC);
		assert_int_equal(streams[i].ring->head, 2);
		free(streams[i].ring);
	}
	assert_int_equal(b.sim.reads, reads);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a5xx_never_reads_the_selects_that_are_out_of_reach),
		cmocka_unit_test(a_mute_select_counts_after_its_second_job),
		cmocka_unit_test(a_rival_that_wins_every_job_is_not_taken_for_a_mute_select),
		cmocka_unit_test(the_most_streams_are_measured_with_the_reads_of_one_and_no_record),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
