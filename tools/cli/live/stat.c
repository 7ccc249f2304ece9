// SPDX-License-Identifier: MIT
/* stat and record: one measurement, shown or kept. */
#include "live.h"

#define RECORD_INTERVAL_NS 10000000

static bool replay, share;

static int check_options(const struct options *options)
{
	if ((replay || share) && !options->command)
		return fail_usage("--%s needs a command: add -- COMMAND",
				  replay ? "replay" : "share");
	if (replay && (options->interval_ns || options->count))
		return fail_usage("--replay gives one row, so it takes no --interval or --count");
	return 0;
}

static int show(struct source *source, const struct selection *selection,
		const struct options *options)
{
	struct writer *writer;
	FILE *file;
	int status = output_open(options, &file), closed;

	if (status)
		return status;
	writer = writer_new(file, options->format);
	status = pipeline_run(source, selection->catalog, &selection->outputs, writer);
	writer->free(writer);
	closed = output_close(options, file);
	return status ? status : closed;
}

int live_deliver(struct source *source, const struct selection *selection,
		 const struct options *options, bool recording)
{
	int status, ended;

	if (recording)
		status = recording_write(source, selection->catalog, &selection->outputs, options);
	else
		status = show(source, selection, options);
	ended = source->ops->close(source);
	return ended ? ended : status;
}

static struct live_opts choose_lengths(const struct selection *selection,
				       const struct options *options, bool recording)
{
	uint64_t least_ns = perfcntr_plan_min_interval(selection->plan);
	struct live_opts opts = { options->interval_ns,
				  options->duration_ns,
				  options->count,
				  options->command,
				  replay,
				  share };
	bool endless;

	if (recording && !opts.interval_ns && !replay)
		opts.interval_ns = least_ns > RECORD_INTERVAL_NS ? least_ns : RECORD_INTERVAL_NS;
	if (opts.count && !opts.interval_ns)
		opts.interval_ns = NSEC_PER_SEC;
	/* A virtual clock would run away while a command takes its time. */
	endless = opts.command ? !selection->info.virtual_clock : opts.interval_ns;
	if (!opts.count && !opts.duration_ns && !endless)
		opts.duration_ns = NSEC_PER_SEC;
	return opts;
}

static int measure(const struct options *options, bool recording)
{
	struct selection selection = { 0 };
	struct source *source;
	struct live_opts opts;
	int status = check_options(options);

	if (!status)
		status = selection_open(options, &selection);
	if (!status) {
		opts = choose_lengths(&selection, options, recording);
		status = live_source_open(&selection, &opts, &source);
	}
	if (!status)
		status = live_deliver(source, &selection, options, recording);
	selection_free(&selection);
	return status;
}

static int run_stat(const struct options *options)
{
	return measure(options, false);
}

static int run_record(const struct options *options)
{
	return options->output ? measure(options, true) : fail_usage("record needs -o FILE");
}

static const struct option_spec own_options[] = {
	{ "replay", NULL, OPTION_FLAG, &replay,
	  "run COMMAND once for each pass, and scale nothing" },
	{ "share", NULL, OPTION_FLAG, &share, "hand the open device to COMMAND" },
	{ 0 },
};

#define TAKES_MEASUREMENT                                                                     \
	(TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_OUTPUT | TAKES_INTERVAL | \
	 TAKES_LIMIT | TAKES_COMMAND)

const struct command stat_command = {
	.name = "stat",
	.synopsis = "[SELECTION] [--interval T] [--count N | --duration T] [-- COMMAND...]",
	.summary = "Measure counters and metrics, by default for one second",
	.takes = TAKES_MEASUREMENT | TAKES_FORMAT,
	.options = own_options,
	.run = run_stat,
};

const struct command record_command = {
	.name = "record",
	.synopsis = "[SELECTION] -o FILE [--interval T] [--count N | --duration T] [-- COMMAND...]",
	.summary = "Record raw counts for eval and diff, by default every 10ms until Ctrl-C",
	.takes = TAKES_MEASUREMENT,
	.options = own_options,
	.run = run_record,
};
