// SPDX-License-Identifier: MIT
/* run and frames: what one program costs, by process, frame, submit, label, pass or kernel. */
#include <errno.h>
#include <string.h>

#include "display/progress.h"
#include "display/verdict.h"
#include "measure.h"
#include "preload.h"

#define POLL_NS 20000000
/* How long those that a launcher left behind get to start using the GPU: at first, and again. */
#define FIRST_PATIENCE_NS (60 * NSEC_PER_SEC)
#define LATER_PATIENCE_NS (2 * NSEC_PER_SEC)

static bool no_drain, record, share, replay, whole_gpu, summary;
static enum perfcntr_scope_kind by;
static uint64_t from_ns;
static struct strings budget_texts;

struct run {
	struct measurement m;
	struct options options;
	enum perfcntr_scope_kind kind;
	bool screen; /* the summary for people */
	bool lenient; /* measuring nothing is no failure */
	bool saw_process, warned;
	uint64_t active_ns; /* when the program was last seen */
	char *preloads[PRELOAD_SETTINGS];
	struct perfcntr_budgets *budgets;
	struct perfcntr_adviser *adviser; /* for the screen */
	int over_budget; /* an exit status, but the output is complete */
};

static int start_program(void *context)
{
	const char *settings[PRELOAD_SETTINGS + 3] = { 0 };
	struct run *run = context;
	size_t count = 1;

	if (perfcntr_query_setting(run->m.query, settings))
		return fail_library();
	for (size_t i = 0; i < PRELOAD_SETTINGS && run->preloads[i]; i++)
		settings[count++] = run->preloads[i];
	settings[count] = run->m.shared;
	run->active_ns = monotonic_ns();
	run->m.command_status = command_start(run->options.command, settings, NULL);
	return run->m.command_status;
}

/* A launcher may end and leave the game that it started running, or only some daemon. */
static bool program_has_ended(void *context)
{
	struct run *run = context;
	struct perfcntr_query_info info = { .size = sizeof(info) };
	uint64_t now = monotonic_ns();
	bool others = command_reap(&run->m.command_status);

	perfcntr_query_describe(run->m.query, &info);
	run->saw_process |= info.num_processes || info.num_samples;
	if (command_is_running() || info.num_processes) {
		run->active_ns = now;
		return false;
	}
	if (!others || now - run->active_ns < LATER_PATIENCE_NS)
		return !others;
	if (!run->saw_process && !run->warned)
		note("%s has ended; waiting a minute for what it started to use the GPU",
		     run->options.command[0]);
	run->warned = true;
	return run->saw_process || now - run->active_ns > FIRST_PATIENCE_NS;
}

static void suggest_submits(const struct run *run)
{
	if (run->kind == PERFCNTR_SCOPE_PASS)
		note("--by submit works without the driver's queries");
}

static int explain_nothing(const struct run *run)
{
	static const char *const lacks[] = {
		[PERFCNTR_SCOPE_FRAME] = "presented no frame through Vulkan, GLX or EGL",
		[PERFCNTR_SCOPE_KERNEL] = "ran no OpenCL kernel",
		[PERFCNTR_SCOPE_PROCESS] = "gave the GPU no work that could be seen",
		[PERFCNTR_SCOPE_SUBMIT] = "made no submit that could be seen",
		[PERFCNTR_SCOPE_LABEL] = "ended no label of a Vulkan queue and no GL debug group",
		[PERFCNTR_SCOPE_PASS] = "ran no render pass or dispatch that Turnip could count",
	};

	note("%s %s%s", run->options.command[0], lacks[run->kind], from_ns ? " after --from" : "");
	suggest_submits(run);
	if (!run->saw_process && !run->lenient)
		note("a program is not seen if it is static, set-id, sandboxed or 32-bit, or if its "
		     "launcher replaces LD_PRELOAD, VK_LAYER_PATH or the whole environment");
	return run->lenient ? 0 : EXIT_FAILURE;
}

static int read_to_end(struct run *run)
{
	struct perfcntr_query_info info = { .size = sizeof(info) };
	const struct command_hooks hooks = { program_has_ended, start_program, run, POLL_NS };
	int status = 0, result = measurement_read(&run->m, &hooks, &status);

	perfcntr_query_describe(run->m.query, &info);
	if (!info.num_samples && !status && (!result || result == -ENODATA))
		status = explain_nothing(run);
	if (!result && !status)
		run->over_budget = check_budgets(run->budgets);
	return result ? fail_with(result) : status;
}

/* A profiler that cannot measure should still not keep a game from starting. */
static int run_unmeasured(struct run *run)
{
	static const char *const no_settings[] = { NULL };
	struct measurement *m = &run->m;

	note("running %s without measuring", run->options.command[0]);
	perfcntr_query_free(m->query);
	close_output(m->output, EXIT_FAILURE);
	m->query = NULL;
	m->output = NULL;
	m->command_status = command_start(run->options.command, no_settings, NULL);
	return run->lenient ? 0 : EXIT_FAILURE;
}

static int open_source(struct run *run)
{
	const struct options *options = &run->options;
	const struct perfcntr_capture_opts opts = {
		.size = sizeof(opts),
		.device = options->device,
		/* A trace shows every kind of scope, and its counters are best as fine as can be. */
		.kind = by || options->format != PERFCNTR_FORMAT_PERFETTO ? run->kind : 0,
		.uid = command_user(),
		.whole_gpu = whole_gpu || share,
		.no_drain = no_drain,
		.with_times = !has_selection(options) || run->screen ||
			      options->format >= PERFCNTR_FORMAT_PERFETTO,
	};

	if (perfcntr_source_open_program(&opts, &run->m.source))
		return fail_library();
	return apply_definitions(options, options->arch, perfcntr_source_catalog(run->m.source));
}

static int measure(struct run *run)
{
	const struct options *options = &run->options;
	struct perfcntr_query_opts opts = {
		.num_rows = options->count,
		.duration_ns = options->duration_ns,
		.from_ns = from_ns,
		.replay = replay,
		.totals_by_scope = summary && by,
	};
	struct measurement *m = &run->m;
	int (*preload)(char **settings) =
		by == PERFCNTR_SCOPE_PASS ? preload_pass_settings : preload_settings;
	int status = open_source(run), err;

	if (!status)
		status = measurement_plan(m, options, &opts, share);
	if (!m->source)
		suggest_submits(run);
	if (!m->source || (!status && preload(run->preloads)))
		return run_unmeasured(run);
	if (!status)
		status = add_budgets(m->query, &budget_texts, &run->budgets);
	if (!status && run->screen && perfcntr_query_advise(m->query, &run->adviser))
		status = fail_library();
	if (summary || run->screen)
		m->write = summary ? perfcntr_query_write_summary : perfcntr_query_write_digest;
	if (!status)
		status = measurement_open_output(m, options);
	if (status)
		return status;
	err = perfcntr_query_start(m->query);
	status = err ? fail_with(err) : 0;
	if (err)
		return err == -EBUSY ? run_unmeasured(run) : status;
	command_adopt_orphans();
	status = start_program(run);
	if (!status)
		status = read_to_end(run);
	if (run->adviser && perfcntr_adviser_part(run->adviser, 0)) {
		fputc('\n', perfcntr_output_stream(m->output));
		verdict_print(perfcntr_output_stream(m->output),
			      perfcntr_adviser_whole(run->adviser));
	}
	return status;
}

static int choose_rows(struct run *run)
{
	enum perfcntr_format format = run->options.format;
	enum perfcntr_scope_kind kind = by ? by : PERFCNTR_SCOPE_PROCESS;

	if (kind != PERFCNTR_SCOPE_FRAME && kind != PERFCNTR_SCOPE_KERNEL &&
	    kind < PERFCNTR_SCOPE_PROCESS)
		return fail_usage("--by takes process, frame, submit, label, pass or kernel");
	if (!by && budget_texts.count)
		return fail_usage("--budget needs --by, such as --by frame, to say what it is for");
	if (no_drain && kind != PERFCNTR_SCOPE_FRAME)
		return fail_usage("--no-drain is for --by frame");
	if (summary && format > PERFCNTR_FORMAT_JSON)
		return fail_usage("--summary is written as a table, csv or json");
	run->kind = kind;
	run->screen = !by && !summary && format == PERFCNTR_FORMAT_TABLE;
	if (run->screen && run->options.count)
		return fail_usage("--count needs --by, such as --by frame, to say what it counts");
	return 0;
}

static int run_program(const struct options *options, bool lenient)
{
	struct run run = { .options = *options, .lenient = lenient };
	int status;

	if (!options->command)
		return fail_usage("%s needs a program: add -- PROGRAM", lenient ? "frames" : "run");
	if (record && !options->output)
		return fail_usage("--record needs -o FILE");
	if (record)
		run.options.format = PERFCNTR_FORMAT_RECORDING;
	status = choose_rows(&run);
	if (!status)
		status = command_check(options->command);
	if (!status)
		status = measure(&run);
	for (size_t i = 0; i < PRELOAD_SETTINGS; i++)
		free(run.preloads[i]);
	return measurement_end(&run.m, status) ?: run.over_budget;
}

static int run_run(const struct options *options)
{
	return run_program(options, false);
}

static int run_frames(const struct options *options)
{
	by = PERFCNTR_SCOPE_FRAME;
	return run_program(options, !budget_texts.count);
}

/* frames takes all but the first. */
static const struct option_spec own_options[] = {
	{ "by", "KIND", OPTION_KIND, &by,
	  "a row for each process, frame, submit, label, pass or kernel" },
	{ "from", "T", OPTION_TIME, &from_ns, "leave out the first T, as a warm-up" },
	{ "summary", NULL, OPTION_FLAG, &summary, "total, mean, min, max, p50 and p95, not rows" },
	BUDGET_OPTION(&budget_texts),
	{ "replay", NULL, OPTION_FLAG, &replay,
	  "run PROGRAM once for each pass, and scale nothing" },
	{ "whole-gpu", NULL, OPTION_FLAG, &whole_gpu,
	  "drain the GPU at each mark, and count everyone's work" },
	{ "no-drain", NULL, OPTION_FLAG, &no_drain,
	  "do not wait for the GPU at the end of each frame" },
	{ "record", NULL, OPTION_FLAG, &record,
	  "make FILE a recording; implied if it ends in .db" },
	{ "share", NULL, OPTION_FLAG, &share, "hand the open device to the program" },
	{ 0 },
};

#define TAKES_PROGRAM                                                                       \
	(TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_FORMAT | TAKES_OUTPUT | \
	 TAKES_LIMIT | TAKES_COMMAND)

const struct command run_command = {
	.name = "run",
	.synopsis =
		"[SELECTION] [--by process|frame|submit|label|pass|kernel] [-o FILE] -- PROGRAM...",
	.summary = "Measure one program's own work, by frame, label or kernel",
	.takes = TAKES_PROGRAM,
	.options = own_options,
	.run = run_run,
};

const struct command frames_command = {
	.name = "frames",
	.synopsis = "[SELECTION] [--count N | --duration T] -- PROGRAM...",
	.summary = "Measure each frame that a program presents: run --by frame",
	.takes = TAKES_PROGRAM,
	.options = own_options + 1,
	.run = run_frames,
};
