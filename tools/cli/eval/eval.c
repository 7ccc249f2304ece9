// SPDX-License-Identifier: MIT
#include <string.h>

#include "pipeline.h"
#include "window.h"

static const char *from, *to;
static struct read_opts read_opts;
static bool summary;

static int parse_bound(const char *option, const char *text, uint64_t *ns)
{
	if (!text || parse_time(strcmp(text, "0") ? text : "0s", ns))
		return 0;
	return fail_usage("--%s takes a time such as 20ms or 2s, not '%s'", option, text);
}

static int check_options(const struct options *options, struct window_opts *window)
{
	*window = (struct window_opts){ .to_ns = UINT64_MAX, .interval_ns = options->interval_ns };
	if (parse_bound("from", from, &window->from_ns) || parse_bound("to", to, &window->to_ns))
		return EXIT_USAGE;
	if (window->from_ns >= window->to_ns)
		return fail_usage("--to must be later than --from");
	if (summary && (options->format == FORMAT_PERFETTO || options->format == FORMAT_HTML))
		return fail_usage("--summary is written as a table, csv or json");
	return 0;
}

static int write_results(const struct options *options, struct source *source,
			 const struct perfcntr_catalog *catalog, const struct strings *outputs)
{
	struct writer *writer;
	FILE *file;
	int status = output_open(options, &file), closed;

	if (status)
		return status;
	writer = summary ? summary_writer_new(file, options->format) :
			   writer_new(file, options->format);
	status = pipeline_run(source, catalog, outputs, writer);
	writer->free(writer);
	closed = output_close(options, file);
	return status ? status : closed;
}

static int run_eval(const struct options *options)
{
	struct perfcntr_catalog *catalog = NULL;
	struct strings outputs = { 0 };
	struct window_opts window;
	struct source *source;
	int status = check_options(options, &window), closed;

	if (!status)
		status = source_open(options->operands.items[0], &read_opts, &source);
	if (status)
		return status;
	if (from || to || options->interval_ns)
		status = window_open(&window, &source);
	if (!status)
		status = select_for_file(options, source, &catalog, &outputs);
	if (!status)
		status = write_results(options, source, catalog, &outputs);
	free(outputs.items);
	perfcntr_catalog_free(catalog);
	closed = source->ops->close(source);
	return status ? status : closed;
}

static const struct option_spec own_options[] = {
	{ "from", "T", OPTION_STRING, &from, "leave out what is before T, counted from the start" },
	{ "to", "T", OPTION_STRING, &to, "leave out what is after T" },
	{ "summary", NULL, OPTION_FLAG, &summary, "total, mean, min, max, p50 and p95, not rows" },
	{ "scope", "COLUMN", OPTION_STRING, &read_opts.scope,
	  "label rows by a column, such as Kernel_Name" },
	{ "decimal", "MARK", OPTION_STRING, &read_opts.decimal,
	  "point or comma, where 1,234 is ambiguous" },
	{ 0 },
};

const struct command eval_command = {
	.name = "eval",
	.synopsis = "FILE [SELECTION] [--arch CHIP|SECTION] [--from T] [--to T] [--summary]",
	.summary = "Compute metrics from a recording, CSV, JSON, or ROCm, LIKWID or gem5 results",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_FORMAT | TAKES_OUTPUT | TAKES_INTERVAL,
	.min_operands = 1,
	.max_operands = 1,
	.options = own_options,
	.run = run_eval,
};
