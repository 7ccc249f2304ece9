// SPDX-License-Identifier: MIT
/* Queries of a device, through the public header alone. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>

#include <perfcntr.h>

#include "../check.h"

#define MS 1000000ULL
#define IDLE "sim:a630,clock=virtual,workload=none"
#define HZ 600e6
#define OPTS(...) (&(struct perfcntr_query_opts){ sizeof(struct perfcntr_query_opts), __VA_ARGS__ })

static struct perfcntr_source *source;
static struct perfcntr_query *query;
static const struct perfcntr_row *row;

static int close_all(void **state)
{
	perfcntr_query_free(query);
	perfcntr_source_close(source);
	query = NULL;
	source = NULL;
	return 0;
}

static void ask(const char *device, const char *names, const struct perfcntr_query_opts *opts)
{
	assert_ok(perfcntr_source_open(device, &source));
	assert_ok(perfcntr_query_new(source, names, opts, &query));
}

static void let_pass(uint64_t ns)
{
	struct perfcntr_device *device = perfcntr_source_device(source);

	assert_ok(perfcntr_device_sleep_until(device, perfcntr_device_now(device) + ns));
}

static void three_calls_read_a_metric(void **state)
{
	ask(IDLE, "gpu_frequency", NULL);
	assert_int_equal(perfcntr_query_read(query, &row, -1), 1);
	assert_true(row->num_values == 1 && row->values[0] == HZ && row->status[0] == PERFCNTR_OK);
	assert_int_equal(row->duration_ns, 1000 * MS);
	assert_int_equal(row->scope.kind, PERFCNTR_SCOPE_INTERVAL);
}

static void names_may_mix_presets_metrics_and_counters(void **state)
{
	ask(IDLE, "texture,CP_ALWAYS_COUNT", NULL);
	assert_int_equal(perfcntr_query_read(query, &row, -1), 1);
	assert_true(row->num_values > 5);
	assert_non_null(perfcntr_query_metric(query, row->num_values - 1));
	assert_null(perfcntr_query_metric(query, row->num_values));
}

static void an_unknown_name_is_named(void **state)
{
	assert_ok(perfcntr_source_open(IDLE, &source));
	assert_int_equal(perfcntr_query_new(source, "gpu_bussy", NULL, &query), -ENOENT);
	assert_error_has("gpu_bussy");
}

static void the_descriptor_wakes_a_loop_for_every_row(void **state)
{
	struct pollfd ready = { .events = POLLIN };
	int result = -EAGAIN, rows = 0, wakes = 0;
	uint64_t total_ns = 0;

	ask("sim:a630", "CP_ALWAYS_COUNT", OPTS(.interval_ns = 30 * MS, .num_rows = 4));
	ready.fd = perfcntr_query_fd(query);
	for (; result == -EAGAIN; wakes++) {
		assert_int_equal(poll(&ready, 1, 60000), 1);
		for (; (result = perfcntr_query_read(query, &row, 0)) > 0; rows++)
			total_ns += row->duration_ns;
	}
	assert_ok(result);
	assert_true(rows && total_ns >= 110 * MS);
	assert_true(wakes < 100); /* it does not spin */
}

static void a_block_begins_with_the_rows_that_were_not_read_singly(void **state)
{
	const struct perfcntr_block *rows;
	uint64_t next = 1;

	ask(IDLE, "CP_ALWAYS_COUNT", OPTS(.interval_ns = 10 * MS, .num_rows = 25));
	assert_int_equal(perfcntr_query_read(query, &row, -1), 1);
	while (perfcntr_query_read_block(query, &rows, -1) > 0) {
		for (size_t i = 0; i < rows->num_samples; i++) {
			assert_int_equal(rows->row[i], next++);
			assert_true(rows->values[i] == HZ / 100);
		}
	}
	assert_int_equal(next, 25);
}

static void mark(const char *name, uint64_t ns)
{
	let_pass(ns);
	assert_ok(perfcntr_query_mark(
		query, &(struct perfcntr_scope){ .name = name, .parent = "frame", .pid = 7 },
		PERFCNTR_DRAINED));
	assert_int_equal(perfcntr_query_read(query, &row, 0), 1);
}

static void marks_give_rows_at_once_and_totals_by_name(void **state)
{
	ask(IDLE, "CP_ALWAYS_COUNT", OPTS(.kind = PERFCNTR_SCOPE_RANGE, .totals_by_scope = true));
	assert_ok(perfcntr_query_start(query));
	assert_int_equal(perfcntr_query_read(query, &row, -1), -EAGAIN);
	mark("shadow", 1 * MS);
	assert_true(row->values[0] == HZ / 1000 && row->scope.pid == 7 &&
		    row->flags & PERFCNTR_DRAINED);
	assert_string_equal(row->scope.parent, "frame");
	mark("main", 5 * MS);
	mark("shadow", 2 * MS);

	assert_int_equal(perfcntr_query_totals(query, 0, &row), 1);
	assert_true(row->values[0] == 8 * HZ / 1000 && row->number == 3);
	assert_int_equal(perfcntr_query_totals(query, 1, &row), 1);
	assert_string_equal(row->scope.name, "shadow");
	assert_true(row->values[0] == 3 * HZ / 1000 && row->number == 2);
	assert_int_equal(perfcntr_query_totals(query, 3, &row), 0);
}

static void a_partial_row_says_how_much_it_covers(void **state)
{
	ask(IDLE ",at=251ms:sleep", "CP_ALWAYS_COUNT",
	    OPTS(.interval_ns = PERFCNTR_ONE_ROW, .duration_ns = 1000 * MS));
	assert_int_equal(perfcntr_query_read(query, &row, -1), 1);
	assert_int_equal(row->status[0], PERFCNTR_PARTIAL);
	assert_true(fabs(row->shares[0] - 0.251) < 0.02); /* a fault costs a slice or two */
	assert_true(fabs(row->values[0] - row->shares[0] * HZ) < 1);
	assert_int_equal(perfcntr_query_read(query, &row, -1), 0);
}

static void a_range_has_its_result_as_soon_as_it_ends(void **state)
{
	const char *name = "CP_ALWAYS_COUNT";
	struct perfcntr_ranges *ranges;
	struct perfcntr_plan *plan;
	uint8_t status;
	double value;

	assert_ok(perfcntr_source_open(IDLE, &source));
	assert_ok(perfcntr_plan_new(perfcntr_source_device(source), NULL, &name, 1, NULL, &plan));
	assert_ok(perfcntr_ranges_new(plan, &ranges));
	assert_ok(perfcntr_ranges_begin_pass(ranges, 0));
	assert_ok(perfcntr_ranges_begin(ranges, 42));
	let_pass(MS);
	assert_ok(perfcntr_ranges_end(ranges));
	assert_ok(perfcntr_ranges_get(ranges, 0, &value, &status));
	assert_true(value == HZ / 1000 && status == PERFCNTR_OK);
	perfcntr_ranges_free(ranges);
	perfcntr_plan_free(plan);
}

static void others_can_measure_beside_a_run_that_rotates(void **state)
{
	const char *const sp[] = { "SP", NULL };
	const struct perfcntr_selection all = { sizeof(all), .groups = sp, .all = true },
					useful = { sizeof(useful), .groups = sp };

	ask("sim:a630,clock=virtual", NULL, OPTS(.selection = &all));
	assert_ok(perfcntr_query_start(query));
	for (int i = 0; i < 20; i++) {
		struct perfcntr_query *other;

		assert_int_not_equal(perfcntr_query_read(query, &row, 7 * MS), 0);
		assert_ok(perfcntr_query_new(
			source, NULL, OPTS(.selection = &useful, .interval_ns = 10 * MS), &other));
		assert_int_equal(perfcntr_query_read(other, &row, -1), 1);
		assert_int_equal(row->status[0], PERFCNTR_OK);
		perfcntr_query_free(other);
	}
}

static void categories_are_listed_once_each(void **state)
{
	struct perfcntr_metric_info info = { .size = sizeof(info), .formula = "1" };
	static const char *const given[][2] = { { "a", "X" }, { "b", "Y" }, { "c", "X" } };
	struct perfcntr_catalog *catalog;

	assert_ok(perfcntr_catalog_new(NULL, &catalog));
	for (int i = 0; i < 3; i++) {
		info.name = given[i][0];
		info.category = given[i][1];
		assert_ok(perfcntr_catalog_define(catalog, &info));
	}
	assert_string_equal(perfcntr_catalog_category(catalog, 0), "X");
	assert_string_equal(perfcntr_catalog_category(catalog, 1), "Y");
	assert_null(perfcntr_catalog_category(catalog, 2));
	perfcntr_catalog_free(catalog);
}

static void the_version_macros_are_the_librarys(void **state)
{
	char text[32];

	snprintf(text, sizeof(text), "%d.%d.%d", PERFCNTR_VERSION_NUMBER / 10000,
		 PERFCNTR_VERSION_NUMBER / 100 % 100, PERFCNTR_VERSION_NUMBER % 100);
	assert_string_equal(text, PERFCNTR_VERSION);
	assert_string_equal(text, perfcntr_version());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(three_calls_read_a_metric, close_all),
		cmocka_unit_test_teardown(names_may_mix_presets_metrics_and_counters, close_all),
		cmocka_unit_test_teardown(an_unknown_name_is_named, close_all),
		cmocka_unit_test_teardown(the_descriptor_wakes_a_loop_for_every_row, close_all),
		cmocka_unit_test_teardown(a_block_begins_with_the_rows_that_were_not_read_singly,
					  close_all),
		cmocka_unit_test_teardown(marks_give_rows_at_once_and_totals_by_name, close_all),
		cmocka_unit_test_teardown(a_partial_row_says_how_much_it_covers, close_all),
		cmocka_unit_test_teardown(a_range_has_its_result_as_soon_as_it_ends, close_all),
		cmocka_unit_test_teardown(others_can_measure_beside_a_run_that_rotates, close_all),
		cmocka_unit_test_teardown(categories_are_listed_once_each, close_all),
		cmocka_unit_test_teardown(the_version_macros_are_the_librarys, close_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
