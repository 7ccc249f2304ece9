// SPDX-License-Identifier: MIT
/* The shared libperfcntr-io, as a debugger would link it. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include <perfcntr-io.h>

#include "../check.h"

#define LONG_ROWS 100000

static char folder[] = "/tmp/test-files-XXXXXX";

static int enter_folder(void **state)
{
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
	unlink("run.db");
	unlink("defs.yaml");
	unlink("long.csv");
	unlink("out.csv");
	unlink("processes.json");
	return rmdir(folder);
}

static void record_scopes(void)
{
	const struct perfcntr_query_opts opts = { sizeof(opts), .kind = PERFCNTR_SCOPE_RANGE,
						  .num_rows = 1 };
	const struct perfcntr_scope scope = { .pid = 7, .name = "blur", .parent = "post" };
	struct perfcntr_source *source;
	struct perfcntr_output *output;
	struct perfcntr_query *query;

	assert_ok(perfcntr_source_open("sim:a630,clock=virtual", &source));
	assert_ok(perfcntr_query_new(source, "CP_ALWAYS_COUNT", &opts, &query));
	assert_ok(perfcntr_output_open("run.db", NULL, &output));
	assert_ok(perfcntr_query_write(query, output, perfcntr_format_for_path("run.db")));
	assert_ok(perfcntr_query_start(query));
	assert_ok(perfcntr_device_sleep_until(perfcntr_source_device(source), 1000000));
	assert_ok(perfcntr_query_mark(query, &scope, 0));
	while (perfcntr_query_read_block(query, NULL, -1) > 0)
		;
	perfcntr_query_free(query);
	assert_ok(perfcntr_output_close(output, true));
	perfcntr_source_close(source);
}

static void a_recording_keeps_scopes_and_takes_yaml_definitions(void **state)
{
	FILE *yaml = fopen("defs.yaml", "w");
	struct perfcntr_source *source;
	const struct perfcntr_row *row;
	struct perfcntr_query *query;

	fputs("kilocycles:\n  architectures:\n    a6xx:\n      expression: CP_ALWAYS_COUNT/1000\n",
	      yaml);
	fclose(yaml);
	record_scopes();

	assert_ok(perfcntr_source_open_file("run.db", NULL, &source));
	assert_ok(perfcntr_definitions_load(perfcntr_source_catalog(source), "defs.yaml", NULL));
	assert_ok(perfcntr_query_new(source, "kilocycles", NULL, &query));
	assert_int_equal(perfcntr_query_read(query, &row, -1), 1);
	assert_true(row->values[0] == 600); /* 600 MHz for 1 ms */
	assert_true(row->scope.kind == PERFCNTR_SCOPE_RANGE && row->scope.pid == 7);
	assert_string_equal(row->scope.name, "blur");
	assert_string_equal(row->scope.parent, "post");
	perfcntr_query_free(query);
	perfcntr_source_close(source);
}

/* Returns how many lines are written if reading stops after @most_blocks. */
static int export_long_file(int most_blocks)
{
	const struct perfcntr_output_opts opts = { sizeof(opts), .overwrite = true };
	struct perfcntr_source *source;
	struct perfcntr_output *output;
	struct perfcntr_query *query;
	int num_lines = 0;
	FILE *file;

	assert_ok(perfcntr_source_open_file("long.csv", NULL, &source));
	assert_ok(perfcntr_query_new(source, "A,B", NULL, &query));
	assert_ok(perfcntr_output_open("out.csv", &opts, &output));
	assert_ok(perfcntr_query_write(query, output, PERFCNTR_FORMAT_CSV));
	while (most_blocks-- && perfcntr_query_read_block(query, NULL, -1) > 0)
		;
	perfcntr_query_free(query);
	assert_ok(perfcntr_output_close(output, true));
	perfcntr_source_close(source);

	file = fopen("out.csv", "r");
	for (int c; (c = getc(file)) != EOF;)
		num_lines += c == '\n';
	fclose(file);
	return num_lines;
}

static void a_long_export_can_be_finished_or_abandoned(void **state)
{
	FILE *file = fopen("long.csv", "w");

	fputs("A,B\n", file);
	for (int i = 0; i < LONG_ROWS; i++)
		fprintf(file, "%d,%d.5\n", i, i);
	fclose(file);
	assert_int_equal(export_long_file(LONG_ROWS), LONG_ROWS + 1);
	assert_in_range(export_long_file(100), 1, LONG_ROWS - 1);
}

/* Both live for the same 10 s. The first has the GPU for 0.1 s of that, and the second for 9 s. */
static void write_two_processes(void)
{
	FILE *file = fopen("processes.json", "w");

	for (int i = 0; i < 2; i++)
		fprintf(file,
			"{\"row\":%d,\"kind\":\"process\",\"scope\":\"wine\",\"pid\":%d,"
			"\"time_ns\":10000000000,\"duration_ns\":10000000000,\"status\":{},"
			"\"values\":{\"gpu_time_ns\":%s}%s}\n",
			i, 70 + i, i ? "9e9" : "1e8",
			i ? "" :
			    ",\"run\":{\"kind\":\"process\",\"own_work\":true,"
			    "\"columns\":{\"gpu_time_ns\":{\"is\":\"count\"}}}");
	fclose(file);
}

static void a_waiting_launcher_does_not_make_the_gpu_idle(void **state)
{
	const struct perfcntr_verdict *verdict;
	struct perfcntr_adviser *adviser;
	struct perfcntr_source *source;
	struct perfcntr_query *query;

	write_two_processes();
	assert_ok(perfcntr_source_open_file("processes.json", NULL, &source));
	assert_ok(perfcntr_query_new_for_advice(source, NULL, &query));
	assert_ok(perfcntr_query_advise(query, &adviser));
	while (perfcntr_query_read_block(query, NULL, -1) > 0)
		;
	verdict = perfcntr_adviser_part(adviser, 0);
	assert_string_equal(verdict->scope.name, "wine");
	assert_int_equal(verdict->scope.pid, 71);
	assert_int_not_equal(verdict->bound, PERFCNTR_BOUND_IDLE);
	assert_int_equal(perfcntr_adviser_part(adviser, 1)->bound, PERFCNTR_BOUND_IDLE);
	verdict = perfcntr_adviser_whole(adviser);
	assert_int_not_equal(verdict->bound, PERFCNTR_BOUND_IDLE);
	assert_in_range(verdict->gpu_ns, 9099999999, 9100000001);
	perfcntr_query_free(query);
	perfcntr_source_close(source);
}

static void failures_are_returned(void **state)
{
	struct perfcntr_source *source;

	assert_int_equal(perfcntr_source_open_file("absent.csv", NULL, &source), -ENOENT);
	assert_error_has("absent.csv");
}

static void a_threshold_that_is_no_number_passes_nothing(void **state)
{
	const struct perfcntr_threshold threshold = { .percent = NAN };
	const struct perfcntr_diff_opts opts = { sizeof(opts), .thresholds = &threshold,
						 .num_thresholds = 1 };
	struct perfcntr_source *a, *b;
	struct perfcntr_diff *diff;
	FILE *file = fopen("out.csv", "w");

	fputs("A\n1\n", file);
	fclose(file);
	assert_ok(perfcntr_source_open_file("out.csv", NULL, &a));
	assert_ok(perfcntr_source_open_file("out.csv", NULL, &b));
	assert_int_equal(perfcntr_diff_new(a, b, &opts, &diff), -EINVAL);
	assert_error_has("not a number");
	perfcntr_source_close(a);
	perfcntr_source_close(b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recording_keeps_scopes_and_takes_yaml_definitions),
		cmocka_unit_test(a_long_export_can_be_finished_or_abandoned),
		cmocka_unit_test(a_waiting_launcher_does_not_make_the_gpu_idle),
		cmocka_unit_test(failures_are_returned),
		cmocka_unit_test(a_threshold_that_is_no_number_passes_nothing),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
