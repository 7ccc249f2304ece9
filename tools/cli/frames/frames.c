// SPDX-License-Identifier: MIT
#include "frames.h"

static bool no_drain, record, share;

static bool wants_recording(const struct options *options)
{
	const char *suffix = options->output ? strrchr(options->output, '.') : NULL;

	return record || (suffix && !strcmp(suffix, ".db") && options->format == FORMAT_TABLE);
}

/* A profiler that cannot measure should still not keep a game from starting. */
static int run_unmeasured(char **command)
{
	static const char *const no_settings[] = { NULL };
	int status;

	note("running %s without measuring", command[0]);
	status = command_start(command, no_settings, NULL);
	return status ? status : command_wait();
}

static int run_frames(const struct options *options)
{
	const struct frames_opts opts = {
		.count = options->count,
		.duration_ns = options->duration_ns,
		.command = options->command,
		.drain = !no_drain,
		.share = share,
	};
	struct selection selection;
	struct source *source;
	int status;

	if (!options->command)
		return fail_usage("frames needs a program: add -- VULKAN_PROGRAM");
	if (record && !options->output)
		return fail_usage("--record needs -o FILE");
	status = command_check(options->command);
	if (status)
		return status;

	status = selection_open(options, &selection);
	if (!status && !frames_source_open(&selection, &opts, &source))
		status = live_deliver(source, &selection, options, wants_recording(options));
	else if (!status || !selection.device)
		status = run_unmeasured(options->command);
	selection_free(&selection);
	return status;
}

static const struct option_spec own_options[] = {
	{ "no-drain", NULL, OPTION_FLAG, &no_drain,
	  "do not wait for the GPU at the end of each frame" },
	{ "record", NULL, OPTION_FLAG, &record,
	  "make FILE a recording; implied if it ends in .db" },
	{ "share", NULL, OPTION_FLAG, &share, "hand the open device to the program" },
	{ 0 },
};

const struct command frames_command = {
	.name = "frames",
	.synopsis = "[SELECTION] [--count N | --duration T] -- VULKAN_PROGRAM...",
	.summary = "Measure each frame that a Vulkan program presents",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_FORMAT | TAKES_OUTPUT |
		 TAKES_LIMIT | TAKES_COMMAND,
	.options = own_options,
	.run = run_frames,
};
