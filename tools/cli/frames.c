// SPDX-License-Identifier: MIT
/* frames: a row for each frame, marked by the Vulkan layer. */
#include <errno.h>

#include "display/progress.h"
#include "measure.h"
#include "presenter.h"

static bool no_drain, record, share;

/* Serves the program while it stands still. */
static int answer(struct perfcntr_query *query, struct program *program, enum program_event event)
{
	const struct perfcntr_scope frame = { .name = "frame", .pid = program->pid };
	int err = perfcntr_query_mark(query, event == PROGRAM_CONNECTED ? NULL : &frame,
				      event == PROGRAM_DRAINED_FRAME ? PERFCNTR_DRAINED : 0);

	/* If it went on without us, the reading may hold later frames too. */
	if (!program_resume(program, !no_drain) && !err)
		err = perfcntr_query_mark(query, NULL, 0);
	return err ? fail_library() : 0;
}

static int read_frames(struct perfcntr_query *query, struct program *program, const char *name)
{
	struct perfcntr_query_info info = { .size = sizeof(info) };
	int result = -EAGAIN, status = 0;

	while (result == -EAGAIN) {
		enum program_event event = program_wait(program);

		if (event != PROGRAM_QUIET && event != PROGRAM_ENDED)
			status = answer(query, program, event);
		if (status || event == PROGRAM_ENDED)
			perfcntr_query_stop(query);
		do
			result = perfcntr_query_read_block(query, NULL, 0);
		while (result > 0);
		progress_update(query);
	}
	perfcntr_query_describe(query, &info);
	if (!info.num_samples && !status)
		note("%s presented no frame through Vulkan", name);
	return result ? fail_with(result) : status;
}

/* A profiler that cannot measure should still not keep a game from starting. */
static int run_unmeasured(struct measurement *m, char **command)
{
	static const char *const no_settings[] = { NULL };

	note("running %s without measuring", command[0]);
	perfcntr_query_free(m->query);
	close_output(m->output, EXIT_FAILURE);
	m->query = NULL;
	m->output = NULL;
	m->command_status = command_start(command, no_settings, NULL);
	return 0;
}

static int measure(struct measurement *m, struct program *program, const struct options *options)
{
	struct perfcntr_query_opts opts = {
		.kind = PERFCNTR_SCOPE_FRAME,
		.num_rows = options->count,
		.duration_ns = options->duration_ns,
	};
	int status = open_device(options, &m->source), err;

	if (!status)
		status = measurement_plan(m, options, &opts, share);
	if (!m->source || (!status && program_prepare(program, m->shared)))
		return run_unmeasured(m, options->command);
	if (!status)
		status = measurement_open_output(m, options);
	if (status)
		return status;
	err = perfcntr_query_start(m->query);
	status = err ? fail_with(err) : 0;
	if (err)
		return err == -EBUSY ? run_unmeasured(m, options->command) : status;
	m->command_status =
		command_start(options->command, (const char *const *)program->settings, NULL);
	return m->command_status ? m->command_status :
				   read_frames(m->query, program, options->command[0]);
}

static int run_frames(const struct options *given)
{
	struct program program = { .listener = -1, .link = -1 };
	struct options options = *given;
	struct measurement m = { 0 };
	int status;

	if (!options.command)
		return fail_usage("frames needs a program: add -- VULKAN_PROGRAM");
	if (record && !options.output)
		return fail_usage("--record needs -o FILE");
	if (record)
		options.format = PERFCNTR_FORMAT_RECORDING;
	status = command_check(options.command);
	if (!status)
		status = measure(&m, &program, &options);
	program_free(&program);
	return measurement_end(&m, status);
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
