// SPDX-License-Identifier: MIT
/* The shared libperfcntr-io, as a debugger would link it. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <perfcntr-io.h>

#include "../check.h"

static char folder[] = "/tmp/test-files-XXXXXX";

static int enter_folder(void **state)
{
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
	unlink("run.db");
	unlink("defs.yaml");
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

static void failures_are_returned(void **state)
{
	struct perfcntr_source *source;

	assert_int_equal(perfcntr_source_open_file("absent.csv", NULL, &source), -ENOENT);
	assert_error_has("absent.csv");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recording_keeps_scopes_and_takes_yaml_definitions),
		cmocka_unit_test(failures_are_returned),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
