// SPDX-License-Identifier: MIT
/* stat and record: one measurement, shown or kept. */
#include "measure.h"

#define RECORD_INTERVAL_NS 10000000

static bool replay, share;
static bool open_ended; /* as record is, where stat stops after a second */

static int check_options(const struct options *options)
{
	if ((replay || share) && !options->command)
		return fail_usage("--%s needs a command: add -- COMMAND",
				  replay ? "replay" : "share");
	if (replay && (options->interval_ns || options->count))
		return fail_usage("--replay gives one row, so it takes no --interval or --count");
	return options->command ? command_check(options->command) : 0;
}

static bool has_virtual_clock(const struct measurement *m)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };

	perfcntr_device_describe(perfcntr_source_device(m->source), &info);
	return info.virtual_clock;
}

static struct perfcntr_query_opts choose_rows(const struct options *options, bool virtual_clock)
{
	struct perfcntr_query_opts opts = {
		.interval_ns = options->interval_ns,
		.duration_ns = options->duration_ns,
		.num_rows = options->count,
		.replay = replay,
	};
	bool limited = opts.num_rows || opts.duration_ns;

	if (options->command && !limited)
		opts.kind = PERFCNTR_SCOPE_COMMAND;
	if (options->format == PERFCNTR_FORMAT_RECORDING && !opts.interval_ns && !replay) {
		opts.interval_ns = RECORD_INTERVAL_NS;
		opts.stretch = true;
	}
	/* A virtual clock would run away while a command takes its time. */
	if (!limited && (options->command ? virtual_clock : !options->interval_ns && !open_ended))
		opts.duration_ns = NSEC_PER_SEC;
	if (!opts.interval_ns && !opts.num_rows)
		opts.interval_ns = PERFCNTR_ONE_ROW;
	return opts;
}

struct launch {
	struct measurement *m;
	char **command;
};

static int start_command(void *context)
{
	const struct launch *launch = context;
	struct measurement *m = launch->m;
	const char *const settings[] = { m->shared, NULL };

	m->command_status =
		command_start(launch->command, settings, perfcntr_source_device(m->source));
	return m->command_status;
}

static bool has_ended(void *context)
{
	return command_has_ended();
}

static int measure(struct measurement *m, char **command)
{
	struct launch launch = { m, command };
	const struct command_hooks hooks = {
		/* When a command ends has no meaning on a virtual clock. */
		.has_ended = has_virtual_clock(m) ? NULL : has_ended,
		.start = start_command,
		.context = &launch,
	};
	/* Counting starts before the command does. */
	int err = perfcntr_query_start(m->query), status = 0;

	if (!err && command)
		status = start_command(&launch);
	if (!err && !status)
		err = measurement_read(m, &hooks, &status);
	return err ? fail_with(err) : status;
}

static int run_stat(const struct options *options)
{
	struct measurement m = { 0 };
	struct perfcntr_query_opts opts;
	int status = check_options(options);

	if (!status)
		status = open_device(options, &m.source);
	if (!status) {
		opts = choose_rows(options, has_virtual_clock(&m));
		status = measurement_plan(&m, options, &opts, share);
	}
	if (!status)
		status = measurement_open_output(&m, options);
	if (!status)
		status = measure(&m, options->command);
	return measurement_end(&m, status);
}

static int run_record(const struct options *options)
{
	struct options recording = *options;

	open_ended = true;
	recording.format = PERFCNTR_FORMAT_RECORDING;
	return options->output ? run_stat(&recording) : fail_usage("record needs -o FILE");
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
