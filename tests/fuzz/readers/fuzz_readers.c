// SPDX-License-Identifier: MIT
/*
 * Reads the input as a file of any format, to its end. In text, what follows a byte 1 becomes the
 * agent_info.csv beside it, and the input's length picks the options.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <perfcntr-io.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/tmp/fuzz-readers-XXXXXX";
static char results_path[64], info_path[64];

static void remove_files(void)
{
	unlink(results_path);
	unlink(info_path);
	rmdir(folder);
}

static void make_folder(void)
{
	if (!mkdtemp(folder))
		abort();
	snprintf(results_path, sizeof(results_path), "%s/results", folder);
	snprintf(info_path, sizeof(info_path), "%s/agent_info.csv", folder);
	atexit(remove_files);
}

static void save(const char *path, const uint8_t *data, size_t size)
{
	FILE *file;

	/* Some file systems flush a file that is truncated and written again. */
	unlink(path);
	file = fopen(path, "w");
	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		abort();
}

/* A value is finite, or is NaN and has a reason for that. */
static void check(const struct perfcntr_row *row)
{
	if (strlen(row->scope.name) + strlen(row->scope.parent) > (16 << 20))
		abort();
	for (size_t i = 0; i < row->num_values; i++)
		if (row->status[i] <= PERFCNTR_PARTIAL ? !isfinite(row->values[i]) :
							 !isnan(row->values[i]))
			abort();
}

/* As eval does, perhaps with --interval or --summary. */
static void read_all(struct perfcntr_source *source, size_t choice)
{
	const struct perfcntr_query_opts opts = {
		.size = sizeof(opts),
		.interval_ns = choice == 7 ? 10000000 : 0,
		.totals_by_scope = choice == 5,
	};
	enum perfcntr_format format = choice % 2 ? PERFCNTR_FORMAT_JSON : PERFCNTR_FORMAT_CSV;
	struct perfcntr_output *output;
	const struct perfcntr_row *row;
	struct perfcntr_query *query;

	if (perfcntr_query_new(source, NULL, &opts, &query))
		return;
	if (perfcntr_output_open("/dev/null", NULL, &output))
		abort();
	if (!(choice < 5 ? perfcntr_query_write : perfcntr_query_write_summary)(query, output,
										format))
		while (perfcntr_query_read(query, &row, -1) > 0)
			check(row);
	perfcntr_query_free(query);
	perfcntr_output_close(output, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const all[] = { "*", NULL };
	static const struct perfcntr_file_opts options[] = {
		{ .size = sizeof(*options) },
		{ .size = sizeof(*options), .counts = all },
		{ .size = sizeof(*options), .levels = all, .decimal_mark = ',' },
		{ .size = sizeof(*options), .scope_column = "region" },
		{ .size = sizeof(*options), .name_scopes = true },
	};
	bool recording = size >= strlen("SQLite") && !memcmp(data, "SQLite", strlen("SQLite"));
	const uint8_t *info = recording ? NULL : memchr(data, 1, size);
	size_t choice = size / 8 % (sizeof(options) / sizeof(*options));
	struct perfcntr_source *source;

	if (!*results_path)
		make_folder();
	save(results_path, data, info ? (size_t)(info - data) : size);
	if (info)
		save(info_path, info + 1, data + size - (info + 1));
	else
		unlink(info_path);
	/* Most formats refuse some option, and a seed must be read whatever its length. */
	if (perfcntr_source_open_file(results_path, &options[choice], &source) &&
	    (!choice || perfcntr_source_open_file(results_path, options, &source)))
		return 0;
	read_all(source, size % 8);
	perfcntr_source_close(source);
	return 0;
}
