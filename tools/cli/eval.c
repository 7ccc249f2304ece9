// SPDX-License-Identifier: MIT
#include <string.h>

#include "display/progress.h"

static const char *from, *to;
static bool summary;
static struct strings budget_texts;

static int choose_rows(const struct options *options, struct perfcntr_query_opts *opts)
{
	*opts = (struct perfcntr_query_opts){
		.size = sizeof(*opts),
		.interval_ns = options->interval_ns,
		.by = options->by,
		.totals_by_scope = summary && (options->scope || options->by),
	};
	if (parse_stretch(from, to, opts))
		return EXIT_USAGE;
	if (summary && options->format > PERFCNTR_FORMAT_JSON)
		return fail_usage("--summary is written as a table, csv or json");
	return 0;
}

static int write_results(const struct options *options, struct perfcntr_query *query,
			 struct perfcntr_output *output)
{
	int result = summary ? perfcntr_query_write_summary(query, output, options->format) :
			       perfcntr_query_write(query, output, options->format);

	progress_begin(summary ? NULL : output, options->format);
	if (!result)
		while ((result = perfcntr_query_read_block(query, NULL, -1)) > 0)
			progress_update(query);
	progress_clear();
	return result ? fail_with(result) : 0;
}

static int run_eval(const struct options *options)
{
	struct perfcntr_source *source = NULL;
	struct perfcntr_output *output = NULL;
	struct perfcntr_query *query = NULL;
	struct perfcntr_budgets *budgets = NULL;
	struct perfcntr_query_opts opts;
	int status = choose_rows(options, &opts), verdict;

	if (!status)
		status = open_files(options, options->operands.items[0],
				    options->operands.items + 1, &source);
	if (!status) {
		opts.selection = selection_of(options);
		status = perfcntr_query_new(source, NULL, &opts, &query) ? fail_library() : 0;
	}
	if (!status)
		status = add_budgets(query, &budget_texts, &budgets);
	if (!status)
		status = open_output(options, &output);
	if (!status)
		status = write_results(options, query, output);
	verdict = status ? 0 : check_budgets(budgets);
	perfcntr_query_free(query);
	perfcntr_source_close(source);
	return close_output(output, status) ?: verdict;
}

static const struct option_spec own_options[] = {
	{ "from", "T", OPTION_STRING, &from, "leave out what is before T, counted from the start" },
	{ "to", "T", OPTION_STRING, &to, "leave out what is after T" },
	{ "summary", NULL, OPTION_FLAG, &summary, "total, mean, min, max, p50 and p95, not rows" },
	BUDGET_OPTION(&budget_texts),
	{ 0 },
};

const struct command eval_command = {
	.name = "eval",
	.synopsis =
		"FILE_OR_FOLDER... [SELECTION] [--sum GLOB] [--mean GLOB] [--by KIND] [--summary]",
	.summary = "Compute metrics from a recording, CSV, JSON, or another profiler's results",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_COLUMNS | TAKES_SCOPES | TAKES_FORMAT |
		 TAKES_OUTPUT | TAKES_INTERVAL,
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.options = own_options,
	.run = run_eval,
};
