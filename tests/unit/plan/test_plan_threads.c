// SPDX-License-Identifier: MIT
/* The header's rules on threads, each exercised. test_examples.py runs this under TSan. */
#include <pthread.h>

#include "fixture.h"

#define THREADS 4
#define DRAWS 50

/* cmocka's assertions are not for other threads, so these return the line that failed. */
#define CHECK(condition)                 \
	do {                             \
		if (!(condition))        \
			return __LINE__; \
	} while (0)

struct worker {
	pthread_t thread;
	int (*run)(unsigned int id);
	unsigned int id;
	int failed_line;
};

/* SP's countables 0 to 3. */
static const char *const counters[THREADS] = { "SP_BUSY_CYCLES", "SP_ALU_WORKING_CYCLES",
					       "SP_EFU_WORKING_CYCLES", "SP_STALL_CYCLES_VPC" };

static void *work(void *argument)
{
	struct worker *worker = argument;

	worker->failed_line = worker->run(worker->id);
	return NULL;
}

static void in_threads(int (*even)(unsigned int id), int (*odd)(unsigned int id))
{
	struct worker workers[THREADS];

	for (unsigned int i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .run = i % 2 ? odd : even, .id = i };
		assert_ok(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	for (unsigned int i = 0; i < THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	for (unsigned int i = 0; i < THREADS; i++)
		assert_int_equal(workers[i].failed_line, 0);
}

static int fill(struct perfcntr_ranges *table, unsigned int id)
{
	CHECK(!perfcntr_ranges_begin_pass(table, 0));
	for (unsigned int key = 0; key < DRAWS; key++) {
		char fault[40];

		snprintf(fault, sizeof(fault), "count SP %u %u", id, key);
		CHECK(!perfcntr_ranges_begin(table, key));
		CHECK(!perfcntr_device_inject(device, fault));
		CHECK(!perfcntr_ranges_end(table));
	}
	CHECK(!perfcntr_ranges_end_pass(table));
	return 0;
}

static int verify(const struct perfcntr_ranges *table)
{
	for (unsigned int key = 0; key < DRAWS; key++) {
		double value;
		u8 status;

		CHECK(!perfcntr_ranges_get(table, perfcntr_ranges_find(table, key), &value,
					   &status));
		CHECK(value == key);
	}
	return 0;
}

static int measure_own_ranges(unsigned int id)
{
	struct perfcntr_ranges *table;
	struct perfcntr_plan *own;
	int failed;

	CHECK(!perfcntr_plan_new(device, catalog, &counters[id], 1, NULL, &own));
	CHECK(!perfcntr_ranges_new(own, &table));
	failed = fill(table, id);
	if (!failed)
		failed = verify(table);
	perfcntr_ranges_free(table);
	perfcntr_plan_free(own);
	return failed;
}

static int run_session_of_shared_plan(unsigned int id)
{
	const struct perfcntr_session_opts opts = { sizeof(opts), MS, 0, 20, false, 0 };
	struct perfcntr_session *own;
	struct perfcntr_block *block;
	int count, rows = 0;

	CHECK(!perfcntr_block_new(1, 8, &block));
	CHECK(!perfcntr_session_new(plan, &opts, &own));
	CHECK(!perfcntr_session_start(own));
	while ((count = perfcntr_session_read(own, block, -1)) > 0)
		rows += count;
	perfcntr_session_free(own);
	perfcntr_block_free(block);
	CHECK(!count && rows == 20);
	return 0;
}

static int read_shared_table(unsigned int id)
{
	return verify(ranges);
}

static int keep_own_error(unsigned int id)
{
	for (unsigned int i = 0; i < DRAWS; i++) {
		char key[40];

		snprintf(key, sizeof(key), "key %u", 1000 + id);
		CHECK(perfcntr_ranges_find(ranges, 1000 + id) == -ENOENT);
		CHECK(strstr(perfcntr_last_error(), key));
	}
	return 0;
}

static void objects_on_one_device_are_independent(void **state)
{
	open_device("sim:a630,workload=none");
	assert_ok(try_plan(NAMES(V0)));
	in_threads(measure_own_ranges, run_session_of_shared_plan);
	assert_int_equal(slots_used("SP") + slots_used("VSC"), 0);
}

static void a_finished_table_may_be_read_at_once(void **state)
{
	open_device(QUIET);
	assert_ok(try_plan(counters, 1));
	assert_ok(perfcntr_ranges_new(plan, &ranges));
	assert_ok(fill(ranges, 0));
	in_threads(read_shared_table, keep_own_error);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		plan_test(objects_on_one_device_are_independent),
		plan_test(a_finished_table_may_be_read_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
