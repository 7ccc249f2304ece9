// SPDX-License-Identifier: MIT
/* stat and record: one measurement, shown or kept. */
#include <errno.h>

#include "display/progress.h"
#include "measure.h"

#define RECORD_INTERVAL_NS 10000000
/* A signal that comes just before a wait is noticed this much later. */
#define WAIT_NS 250000000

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

/* Counting starts before the command does. */
static int start_run(struct measurement *m, char **command)
{
	const char *const settings[] = { m->shared, NULL };
	int err = perfcntr_query_start(m->query);

	if (err)
		return fail_with(err);
	if (command)
		m->command_status =
			command_start(command, settings, perfcntr_source_device(m->source));
	return m->command_status;
}

/* A run that failed did not do the same work. */
static int run_again(struct measurement *m, char **command, unsigned int runs)
{
	struct perfcntr_query_info info = { .size = sizeof(info) };
	int status = 0;

	m->command_status = command_wait();
	if (!m->command_status && !signals_want_end()) {
		status = start_run(m, command);
		if (!status)
			return 0;
	}
	perfcntr_query_describe(m->query, &info);
	note("stopped after pass %u of %u", runs, perfcntr_plan_num_passes(info.plan));
	perfcntr_query_stop(m->query);
	return status;
}

static int read_to_end(struct measurement *m, char **command)
{
	/* When a command ends has no meaning on a virtual clock. */
	bool ends_with_command = !has_virtual_clock(m);
	unsigned int runs = 0;
	int result, status = 0;

	do {
		if (signals_want_end() || (ends_with_command && command_has_ended()))
			perfcntr_query_stop(m->query);
		result = perfcntr_query_read_block(m->query, NULL, WAIT_NS);
		if (result == -EINPROGRESS)
			status = run_again(m, command, ++runs);
		progress_update(m->query);
	} while (result > 0 || result == -EAGAIN || result == -EINTR || result == -EINPROGRESS);
	return result ? fail_with(result) : status;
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
		status = start_run(&m, options->command);
	if (!status)
		status = read_to_end(&m, options->command);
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
