// SPDX-License-Identifier: MIT
/*
 * Reads the input as a file of any format, to its end. In text, what follows a byte 1 becomes the
 * agent_info.csv beside it, and the input's length picks the options. Run it with -close_fd_mask=2
 * to hide the readers' messages.
 */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "eval/window.h"
#include "pipeline.h"

#define CAPACITY 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/tmp/fuzz-readers-XXXXXX";
static char *results_path, *info_path;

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
	results_path = xasprintf("%s/results", folder);
	info_path = xasprintf("%s/agent_info.csv", folder);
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
static void check(const struct batch *batch, int count)
{
	const struct perfcntr_block *block = batch->block;

	for (int i = 0; i < count; i++) {
		if (strlen(batch->scopes[i]) > (8 << 20))
			abort();
		for (size_t column = 0; column < block->num_columns; column++) {
			size_t cell = column * block->capacity + i;
			double value = block->values[cell];

			if (block->status[cell] <= PERFCNTR_PARTIAL ? !isfinite(value) :
								      !isnan(value))
				abort();
		}
	}
}

static void read_all(struct source *source, size_t step)
{
	size_t *columns = xcalloc(source->num_columns, sizeof(*columns)), num_wanted = 0;
	const char *scopes[CAPACITY];
	bool drained[CAPACITY];
	struct batch batch = { .scopes = scopes, .drained = source->frames ? drained : NULL };
	int count;

	for (size_t i = 0; i < source->num_columns; i += step)
		columns[num_wanted++] = i;
	if (perfcntr_block_new(num_wanted, CAPACITY, &batch.block))
		abort();
	if (!source->ops->start(source, columns, num_wanted))
		while ((count = source->ops->read(source, &batch)) > 0)
			check(&batch, count);
	perfcntr_block_free(batch.block);
	free(columns);
}

/* As eval --summary does, perhaps with --interval. */
static void add_up(struct source **source, bool in_intervals)
{
	const struct window_opts window = { .to_ns = UINT64_MAX, .interval_ns = 10000000 };
	struct perfcntr_catalog *catalog;
	struct strings outputs;

	if (in_intervals)
		window_open(&window, source);
	if (!select_for_file(&(struct options){ 0 }, *source, &catalog, &outputs)) {
		struct writer *writer = summary_writer_new(stderr, FORMAT_JSON);

		pipeline_run(*source, catalog, &outputs, writer);
		writer->free(writer);
	}
	free(outputs.items);
	perfcntr_catalog_free(catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct read_opts options[] = {
		{ 0 },
		{ 0 },
		{ .decimal = "comma" },
		{ .scope = "region" },
		{ .scope = "Kernel_Name" },
	};
	bool recording = size >= strlen("SQLite") && !memcmp(data, "SQLite", strlen("SQLite"));
	const uint8_t *info = recording ? NULL : memchr(data, 1, size);
	struct source *source;

	if (!results_path)
		make_folder();
	save(results_path, data, info ? (size_t)(info - data) : size);
	if (info)
		save(info_path, info + 1, data + size - (info + 1));
	else
		unlink(info_path);
	if (source_open(results_path, &options[size / 8 % ARRAY_SIZE(options)], &source))
		return 0;
	if (size % 8 < 6 && !recording)
		read_all(source, 1 + size % 2);
	else
		add_up(&source, size % 2);
	source->ops->close(source);
	return 0;
}
