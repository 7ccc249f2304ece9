// SPDX-License-Identifier: MIT
/* A program as a source, and a query's samples from it. */
#include "backend/node.h"
#include "capture/receiver.h"
#include "capture/slots.h"
#include "chip/builtins.h"
#include "query.h"

#define WATCH_NS (5 * NSEC_PER_MSEC)

struct program_feed {
	struct receiver receiver;
	char *setting;
	unsigned int runs; /* that have begun */
	bool given_up; /* on the runs that remain */
};

static const struct perfcntr_metric_info time_metrics[] = {
	{ .name = PERFCNTR_GPU_TIME_NS,
	  .kind = PERFCNTR_METRIC_COUNTER,
	  .unit = "ns",
	  .description = "How long the GPU ran the program's own submits" },
	{ .name = "gpu_time",
	  .formula = PERFCNTR_GPU_TIME_NS " / 1e6",
	  .unit = "ms",
	  .better = PERFCNTR_BETTER_LOWER,
	  .description = "How long the GPU ran the program's own submits" },
	{ .name = "frame_time",
	  .formula = "1000 * time / rows",
	  .unit = "ms",
	  .better = PERFCNTR_BETTER_LOWER,
	  .description = "From one present or swap to the next" },
	{ .name = "frame_rate",
	  .formula = "rows / time",
	  .unit = "1/s",
	  .better = PERFCNTR_BETTER_HIGHER,
	  .description = "Frames a second" },
};

static int replace_formula(struct perfcntr_source *source, const struct bracket_formula *entry)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) };
	int index = perfcntr_catalog_find(source->catalog, entry->name);

	if (index < 0)
		return index;
	perfcntr_catalog_describe(source->catalog, index, &info);
	info.formula = entry->formula;
	if (entry->absent_by_pass && source->shape.kind == PERFCNTR_SCOPE_PASS) {
		info.formula = "";
		info.absent = entry->absent_by_pass;
	}
	return perfcntr_catalog_define(source->catalog, &info);
}

static int define_times(struct perfcntr_source *source)
{
	const struct bracket_formula *entry =
		perfcntr_builtins[source->device->chip->gen->number].in_brackets;
	int err = 0;

	source->catalog->with_user = false;
	for (size_t i = 0; !err && i < ARRAY_SIZE(time_metrics); i++) {
		struct perfcntr_metric_info info = time_metrics[i];

		if (!strncmp(info.name, "frame", 5) && source->shape.kind != PERFCNTR_SCOPE_FRAME)
			continue;
		info.size = sizeof(info);
		info.kind = info.formula ? PERFCNTR_METRIC_DERIVED : PERFCNTR_METRIC_COUNTER;
		info.category = "time";
		info.file = PERFCNTR_BUILT_IN;
		err = perfcntr_catalog_define(source->catalog, &info);
	}
	for (; !err && source->shape.own_work && entry->name; entry++)
		err = replace_formula(source, entry);
	source->catalog->with_user = true;
	return err;
}

static int open_gpu(const struct perfcntr_capture_opts *opts, struct perfcntr_device **device)
{
	const char *spec = opts->device ? opts->device : getenv("PERFCNTR_DEVICE");

	if (spec && !*spec)
		spec = NULL;
	if (!opts->whole_gpu && spec && perfcntr_node_identify(spec) == PERFCNTR_NODE_MSM)
		return perfcntr_slots_open(spec, device);
	if (!opts->whole_gpu && !spec && !perfcntr_slots_open(NULL, device))
		return 0;
	return perfcntr_device_open(opts->device, NULL, device);
}

static u32 capture_scope_of(enum perfcntr_scope_kind kind)
{
	switch (kind) {
	case PERFCNTR_SCOPE_FRAME:
		return CAPTURE_FRAMES;
	case PERFCNTR_SCOPE_LABEL:
		return CAPTURE_LABELS;
	case PERFCNTR_SCOPE_KERNEL:
		return CAPTURE_KERNELS;
	case PERFCNTR_SCOPE_PASS:
		return CAPTURE_PASSES;
	case PERFCNTR_SCOPE_SUBMIT:
	case PERFCNTR_SCOPE_PROCESS:
		return CAPTURE_SUBMITS;
	default:
		return 0;
	}
}

static bool has_raw_queries(const struct perfcntr_device *device)
{
	u32 generation = device->chip->gen->number;

	return perfcntr_slots_is_device(device) && (generation == 6 || generation == 7);
}

static void close_program(struct perfcntr_source *source)
{
	perfcntr_device_close(source->device);
}

int perfcntr_source_open_program(const struct perfcntr_capture_opts *opts,
				 struct perfcntr_source **source)
{
	static const struct source_ops ops = { .close = close_program };
	struct perfcntr_device *device = NULL;
	struct perfcntr_source *made = NULL;
	struct perfcntr_capture_opts ours;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	if (!err && ours.kind && !capture_scope_of(ours.kind))
		err = perfcntr_fail(EINVAL,
				    "a program's rows are by process, frame, submit, label, "
				    "pass or kernel");
	if (!err)
		err = open_gpu(&ours, &device);
	if (!err && ours.kind == PERFCNTR_SCOPE_PASS && !has_raw_queries(device))
		err = perfcntr_fail(EOPNOTSUPP,
				    "render passes need Turnip's raw performance queries, "
				    "and brackets: an a6xx or a7xx under msm");
	if (!err)
		err = perfcntr_source_new(device, &made);
	if (err) {
		perfcntr_device_close(device);
		return err;
	}
	made->ops = &ops;
	made->is_program = true;
	made->capture = ours;
	made->shape.own_work = perfcntr_slots_is_device(device);
	made->shape.kind = made->shape.own_work ? PERFCNTR_SCOPE_SUBMIT : PERFCNTR_SCOPE_PROCESS;
	if (ours.kind)
		made->shape.kind = ours.kind;
	err = define_times(made);
	if (err)
		perfcntr_source_close(made);
	else
		*source = made;
	return err;
}

static int add_output(struct perfcntr_query *query, const char *name)
{
	for (size_t i = 0; i < query->outputs.count; i++)
		if (!strcmp(query->outputs.at[i].info.name, name))
			return 0;
	return vector_push(&query->outputs,
			   (struct query_output){ .info.name = name, .need = NEED_OPTIONAL });
}

int perfcntr_program_feed_select(struct perfcntr_query *query)
{
	bool wanted = query->source->capture.with_times;

	query->shape.replayed = query->opts.replay;
	if (query->opts.kind || query->opts.to_ns ||
	    (query->opts.interval_ns && query->opts.interval_ns != PERFCNTR_ONE_ROW))
		return perfcntr_fail(EINVAL,
				     "a program's rows are its scopes, and are not cut by time");
	if (wanted && query->shape.kind == PERFCNTR_SCOPE_FRAME && add_output(query, "frame_time"))
		return -ENOMEM;
	return wanted && query->shape.own_work ? add_output(query, "gpu_time") : 0;
}

static int give_span(void *context, const struct span *span)
{
	struct perfcntr_query *query = context;
	int err = 0;

	/* The later runs of a replay are the same work again. */
	for (size_t i = 0; !err && query->device.program->runs == 1 && i < query->sinks.count; i++)
		if (query->sinks.at[i]->ops->span)
			err = query->sinks.at[i]->ops->span(query->sinks.at[i], span);
	return err;
}

static int feed_new(struct perfcntr_query *query)
{
	struct program_feed *feed = perfcntr_alloc(1, sizeof(*feed));
	bool by_frame = query->shape.kind == PERFCNTR_SCOPE_FRAME;
	const struct perfcntr_query_opts *opts = &query->opts;
	struct scope_rules *rules;

	if (!feed)
		return -ENOMEM;
	query->device.program = feed;
	feed->receiver.listener = -1;
	feed->receiver.uid = query->source->capture.uid;
	feed->receiver.skip_ns = opts->from_ns;
	feed->receiver.duration_ns = by_frame ? 0 : opts->duration_ns;
	rules = &feed->receiver.rules;
	*rules = (struct scope_rules){
		.plan.plan = query->device.plan,
		.kind = query->shape.kind,
		.max_rows = opts->num_rows,
		.max_frames_ns = by_frame ? opts->duration_ns : 0,
		.outbox = { .brackets = query->shape.own_work, .holding = opts->replay },
		.on_span = give_span,
		.context = query,
	};
	rules->plan.setup =
		perfcntr_arena_alloc(&query->arena, 1,
				     sizeof(struct capture_setup) +
					     CAPTURE_MAX_COUNTERS * sizeof(struct capture_counter));
	return rules->plan.setup && arena_array(&query->arena, rules->plan.inputs,
						CAPTURE_MAX_COUNTERS) ?
		       0 :
		       -ENOMEM;
}

static bool wants_all_marks(const struct perfcntr_query *query)
{
	bool rows_allow = query->shape.kind == PERFCNTR_SCOPE_PROCESS ||
			  query->shape.kind == PERFCNTR_SCOPE_SUBMIT;

	for (size_t i = 0; i < query->sinks.count; i++)
		if (query->sinks.at[i]->ops->span)
			return rows_allow || query->shape.own_work;
	/* A virtual clock moves at each mark, so the marks must not depend on the output. */
	return rows_allow && query->device.plan->device->virtual_clock;
}

static int choose_setup(struct perfcntr_query *query, struct capture_setup *setup)
{
	const struct perfcntr_plan *plan = query->device.plan;
	bool brackets = query->shape.own_work;
	size_t num_counters = 0;

	*setup = (struct capture_setup){
		.version = CAPTURE_VERSION,
		.row_scope = capture_scope_of(query->shape.kind),
		.drain = !query->source->capture.no_drain,
		.num_passes = query->opts.replay ? 1 : plan->num_passes,
	};
	if (query->shape.kind != PERFCNTR_SCOPE_PROCESS)
		setup->scopes = setup->row_scope;
	if (wants_all_marks(query))
		setup->scopes |= CAPTURE_FRAMES | CAPTURE_LABELS | CAPTURE_KERNELS;
	if (brackets && perfcntr_slots_are_fixed(plan->device) && setup->num_passes > 1) {
		perfcntr_note("on this GPU a run keeps one pass, so %u of the %u need a replay",
			      setup->num_passes - 1, setup->num_passes);
		setup->num_passes = 1;
	}
	if (setup->row_scope == CAPTURE_PASSES && setup->num_passes > 1) {
		perfcntr_note(
			"render passes keep one pass of counters, so %u of the %u need a replay",
			setup->num_passes - 1, setup->num_passes);
		setup->num_passes = 1;
	}
	for (unsigned int pass = 0; pass < plan->num_passes; pass++)
		num_counters += plan->passes[pass].count;
	if (num_counters > CAPTURE_MAX_COUNTERS)
		return perfcntr_fail(E2BIG, "the passes hold %zu counters, and the limit is %d",
				     num_counters, CAPTURE_MAX_COUNTERS);
	return 0;
}

static int write_setting(struct program_feed *feed, const struct capture_setup *setup)
{
	size_t size = sizeof(*setup) + setup->num_counters * sizeof(*setup->counters);
	char *next;

	free(feed->setting);
	feed->setting = perfcntr_alloc(sizeof(CAPTURE_ENV "=") + 2 * size, 1);
	if (!feed->setting)
		return -ENOMEM;
	next = stpcpy(feed->setting, CAPTURE_ENV "=");
	for (size_t i = 0; i < size; i++)
		next += sprintf(next, "%02x", ((const u8 *)setup)[i]);
	return 0;
}

/* No two runs keep the same pace, so a time would cut each at another frame. */
static void follow_first_run(struct receiver *receiver)
{
	struct scope_rules *rules = &receiver->rules;

	if (rules->kind == PERFCNTR_SCOPE_PROCESS ||
	    !(receiver->skip_ns || receiver->duration_ns || rules->max_frames_ns))
		return;
	rules->follows = true;
	rules->max_rows = rules->rows;
	receiver->duration_ns = rules->max_frames_ns = 0;
}

int perfcntr_program_feed_reserve(struct perfcntr_query *query)
{
	int err = query->device.program ? 0 : feed_new(query);
	struct program_feed *feed = query->device.program;
	struct scope_rules *rules;

	if (err)
		return err;
	rules = &feed->receiver.rules;
	rules->plan.first_pass = feed->runs;
	if (feed->runs == 1 && query->opts.replay)
		follow_first_run(&feed->receiver);
	perfcntr_outbox_next_run(&rules->outbox);
	err = choose_setup(query, rules->plan.setup);
	if (!err)
		err = perfcntr_receiver_open(&feed->receiver);
	if (!err)
		err = write_setting(feed, rules->plan.setup);
	feed->runs += !err;
	return err;
}

int perfcntr_query_setting(const struct perfcntr_query *query, const char **setting)
{
	if (!query->device.program || !query->device.program->setting)
		return perfcntr_fail(EINVAL,
				     "only a program's query that has started has a setting");
	*setting = query->device.program->setting;
	return 0;
}

void perfcntr_program_feed_stop(struct perfcntr_query *query)
{
	struct program_feed *feed = query->device.program;

	feed->given_up = query->device.between_runs;
	perfcntr_receiver_stop(&feed->receiver);
}

static void release_rows(struct program_feed *feed)
{
	struct outbox *outbox = &feed->receiver.rules.outbox;
	bool replayed = outbox->holding && !feed->given_up;
	u64 unmatched;

	perfcntr_outbox_release(outbox);
	unmatched = replayed ? perfcntr_outbox_unmatched(outbox, feed->runs) : 0;
	if (unmatched)
		perfcntr_note("%llu of %zu rows are not in every run: the runs did different work, "
			      "or a process had another command line",
			      unmatched, outbox->rows.list.count);
}

/* Changing passes inside a label would leave it, and so the totals, with no value at all. */
static void note_long_label(const struct scope_rules *rules)
{
	u32 num_passes = rules->plan.setup->num_passes;

	if (rules->most_nested_rows * num_passes > rules->rows)
		perfcntr_note(
			"%llu of %llu rows lie inside one label, which keeps one pass of counters, so the other passes need a replay",
			rules->most_nested_rows, rules->rows);
}

static int end_run(struct perfcntr_query *query)
{
	struct program_feed *feed = query->device.program;
	struct receiver *receiver = &feed->receiver;
	unsigned int num_passes = query->device.plan->num_passes;

	perfcntr_receiver_close(receiver);
	if (receiver->num_invalid)
		perfcntr_note("%llu of %llu %s are marked: they were preempted, hung or left "
			      "unmeasured, or other counters were selected",
			      receiver->num_invalid, receiver->num_submits,
			      query->shape.kind == PERFCNTR_SCOPE_PASS ? "passes" : "submits");
	receiver->num_invalid = receiver->num_submits = 0;
	if (query->opts.replay && feed->runs < num_passes && !feed->given_up &&
	    !query->device.stopped) {
		query->device.between_runs = true;
		return perfcntr_fail(EINPROGRESS, "run %u of %u has ended", feed->runs, num_passes);
	}
	note_long_label(&receiver->rules);
	release_rows(feed);
	return 0;
}

int perfcntr_program_feed_read(struct perfcntr_query *query, int64_t timeout_ns)
{
	struct receiver *receiver = &query->device.program->receiver;
	struct outbox *outbox = &receiver->rules.outbox;
	bool over = receiver->listener < 0;
	int err = 0;

	if (!over && !outbox_waiting(outbox)) {
		err = perfcntr_receiver_step(receiver, timeout_ns);
		over = receiver->stopping && !receiver->processes.count;
	}
	query->progress.num_processes = receiver->processes.count;
	if (!err && over)
		err = end_run(query);
	if (!err && !over && !outbox_waiting(outbox))
		return perfcntr_fail(EAGAIN, "no scope has ended");
	return err ? err : perfcntr_outbox_read(outbox, query->device.plan, query->samples);
}

uint64_t perfcntr_program_feed_wait(const struct perfcntr_query *query)
{
	return outbox_waiting(&query->device.program->receiver.rules.outbox) ? 0 : WATCH_NS;
}

void perfcntr_program_feed_release(struct perfcntr_query *query)
{
	perfcntr_receiver_close(&query->device.program->receiver);
}

void perfcntr_program_feed_free(struct perfcntr_query *query)
{
	struct program_feed *feed = query->device.program;

	if (!feed)
		return;
	perfcntr_outbox_free(&feed->receiver.rules.outbox);
	free(feed->receiver.processes.at);
	free(feed->setting);
	free(feed);
}
