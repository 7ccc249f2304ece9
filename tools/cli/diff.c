// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "cli.h"

static const char *per;
static uint64_t from_ns;
static struct strings threshold_texts;

static int parse_threshold(const char *text, struct perfcntr_threshold *threshold)
{
	const char *equals = strrchr(text, '='), *number = equals ? equals + 1 : text;
	char *end;

	threshold->name = equals ? xasprintf("%.*s", (int)(equals - text), text) : NULL;
	threshold->direction = (*number == '+') - (*number == '-');
	threshold->percent = fabs(strtod(number, &end));
	if (end == number || isspace((unsigned char)*number) || !isfinite(threshold->percent) ||
	    equals == text || (*end && strcmp(end, "%") != 0))
		return fail_usage(
			"--threshold takes a percentage such as 5%%, or NAME=5%%, not '%s'", text);
	return 0;
}

static int parse_per(enum perfcntr_per *result)
{
	for (enum perfcntr_per known = PERFCNTR_PER_FRAME; per && perfcntr_per_name(known); known++)
		if (!strcmp(per, perfcntr_per_name(known)))
			*result = known;
	return per && !*result ?
		       fail_usage("--per takes frame, second, row or run, not '%s'", per) :
		       0;
}

static int report(const struct options *options, const struct perfcntr_diff *diff)
{
	const struct perfcntr_change *change;
	struct perfcntr_output *output;
	int status = open_output(options, &output), err;

	if (status)
		return status;
	err = perfcntr_diff_write(diff, output, options->format);
	status = close_output(output, err ? fail_with(err) : 0);
	for (size_t i = 0; !err && (change = perfcntr_diff_change(diff, i)); i++)
		if (change->failure)
			status = fail("%s %s", change->name, change->failure);
	return status;
}

static int compare(const struct options *options, struct perfcntr_diff_opts *opts)
{
	struct perfcntr_source *a, *b = NULL;
	struct perfcntr_diff *diff = NULL;
	int status = open_file(options, options->operands.items[0], &a), err;

	if (!status)
		status = open_file(options, options->operands.items[1], &b);
	if (!status) {
		opts->selection = selection_of(options);
		err = perfcntr_diff_new(a, b, opts, &diff);
		if (err == -ESRCH)
			status = fail_usage("%s", perfcntr_last_error());
		else
			status = err ? fail_library() : report(options, diff);
	}
	perfcntr_diff_free(diff);
	perfcntr_source_close(a);
	perfcntr_source_close(b);
	return status;
}

static int run_diff(const struct options *options)
{
	struct perfcntr_threshold *thresholds = xcalloc(threshold_texts.count, sizeof(*thresholds));
	struct perfcntr_diff_opts opts = {
		.size = sizeof(opts),
		.from_ns = from_ns,
		.thresholds = thresholds,
		.num_thresholds = threshold_texts.count,
		.charts = options->format == PERFCNTR_FORMAT_HTML,
	};
	int status = parse_per(&opts.per);

	if (!status && !strcmp(options->operands.items[0], "-") &&
	    !strcmp(options->operands.items[1], "-"))
		status = fail_usage("only one of the runs can be standard input");
	for (size_t i = 0; !status && i < threshold_texts.count; i++)
		status = parse_threshold(threshold_texts.items[i], &thresholds[i]);
	if (!status)
		status = compare(options, &opts);
	for (size_t i = 0; i < threshold_texts.count; i++)
		free((char *)thresholds[i].name);
	free(thresholds);
	return status;
}

static const struct option_spec own_options[] = {
	{ "threshold", "[NAME=]P%", OPTION_STRINGS, &threshold_texts,
	  "exit with 1 if a metric gets worse by more than P%" },
	{ "per", "BASIS", OPTION_STRING, &per, "compare amounts per frame, second, row or run" },
	{ "from", "T", OPTION_TIME, &from_ns, "leave out the first T of each run, as a warm-up" },
	{ 0 },
};

const struct command diff_command = {
	.name = "diff",
	.synopsis = "A B [SELECTION] [--threshold [NAME=]P%]...",
	.summary = "Show how each metric changed from one run to another",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_COLUMNS | TAKES_FORMAT | TAKES_OUTPUT,
	.min_operands = 2,
	.max_operands = 2,
	.options = own_options,
	.run = run_diff,
};
