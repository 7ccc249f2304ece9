// SPDX-License-Identifier: MIT
/* A query's samples from a device: by time through a session, or between the caller's marks. */
#include "measure/session.h"
#include "query.h"

#define MAX_NOTES 5
#define RESERVE_TRIES 4

/* A back end that cannot be read at once needs a call this often, to keep an idle GPU awake. */
#define KEEP_AWAKE_NS (20 * NSEC_PER_MSEC)
/* Any needs one this often, to mend counters that have stopped. */
#define WATCH_NS (100 * NSEC_PER_MSEC)

/* Why an output cannot be planned. */
struct reason {
	const char *text;
	enum perfcntr_hint hint;
};

struct reasons {
	struct reason *at; /* a vector */
	size_t count, room;
};

static int plan_some(struct perfcntr_query *query, size_t first, size_t count, size_t *refused,
		     struct perfcntr_plan **plan)
{
	const struct perfcntr_plan_opts opts = {
		.size = sizeof(opts),
		.refused = refused,
		.leave_room = !query->opts.replay,
	};
	const char **names = perfcntr_alloc(count, sizeof(*names));
	int err;

	if (!names)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		names[i] = query->outputs.at[first + i].info.name;
	err = perfcntr_plan_new(query->source->device, query->source->catalog, names, count, &opts,
				plan);
	free(names);
	return err;
}

/* Keeps the outputs that can be planned alone. @reasons receives why the others cannot. */
static int sift(struct perfcntr_query *query, struct reasons *reasons)
{
	size_t kept = 0;

	for (size_t i = 0; i < query->outputs.count; i++) {
		struct perfcntr_plan *alone = NULL;
		int err = plan_some(query, i, 1, NULL, &alone);
		struct reason reason;

		perfcntr_plan_free(alone);
		if (!err) {
			query->outputs.at[kept++] = query->outputs.at[i];
			continue;
		}
		if (query->outputs.at[i].need == NEED_REQUIRED || err == -ENOMEM)
			return err;
		reason.hint = perfcntr_last_hint();
		reason.text = arena_string(&query->arena, perfcntr_last_error());
		if (!reason.text || vector_push(reasons, reason))
			return -ENOMEM;
	}
	query->outputs.count = kept;
	return 0;
}

static int plan_what_fits(struct perfcntr_query *query, struct reasons *reasons)
{
	struct perfcntr_plan **plan = &query->device.plan;
	size_t refused = SIZE_MAX;
	int err = plan_some(query, 0, query->outputs.count, &refused, plan);

	if (!err || refused == SIZE_MAX)
		return err;
	err = sift(query, reasons);
	if (!err && query->outputs.count)
		err = plan_some(query, 0, query->outputs.count, NULL, plan);
	/* A file for other hardware may leave nothing but its run time. */
	if (!err && reasons->count && !(*plan && perfcntr_plan_num_counters(*plan, 0)))
		return perfcntr_fail_hint(ENOENT, reasons->at[0].hint, "%s", reasons->at[0].text);
	return err;
}

static int choose_lengths(struct perfcntr_query *query)
{
	struct perfcntr_query_opts *opts = &query->opts;
	struct device_feed *feed = &query->device;

	query->shape.num_passes = feed->plan->num_passes;
	if (query->source->is_program) {
		query->shape.joins_passes =
			feed->plan->num_passes > 1 &&
			(opts->replay || query->shape.kind == PERFCNTR_SCOPE_PROCESS);
		return 0;
	}
	if (is_marked(query->shape.kind))
		return 0;
	query->shape.joins_passes = feed->plan->num_passes > 1;
	if (!opts->interval_ns)
		opts->interval_ns = opts->replay ? PERFCNTR_ONE_ROW : NSEC_PER_SEC;
	if (opts->stretch)
		opts->interval_ns = max(opts->interval_ns, perfcntr_plan_min_interval(feed->plan));
	feed->opts = (struct perfcntr_session_opts){
		.size = sizeof(feed->opts),
		.interval_ns = opts->interval_ns == PERFCNTR_ONE_ROW ? 0 : opts->interval_ns,
		.duration_ns = opts->duration_ns,
		.num_rows = opts->num_rows,
		.one_pass = opts->replay,
	};
	return perfcntr_session_check(feed->plan, &feed->opts);
}

static int check_options(struct perfcntr_query *query)
{
	const struct perfcntr_query_opts *opts = &query->opts;

	query->shape.replayed = opts->replay;
	query->shape.kind = opts->kind ? opts->kind : PERFCNTR_SCOPE_INTERVAL;
	if (query->shape.kind > PERFCNTR_SCOPE_RANGE)
		return perfcntr_fail(EINVAL,
				     "a device's rows are intervals, commands, frames or ranges");
	if (opts->from_ns || opts->to_ns)
		return perfcntr_fail(EINVAL, "only a file can be cut by time");
	if (is_marked(query->shape.kind) && (opts->interval_ns || opts->replay))
		return perfcntr_fail(EINVAL,
				     "rows that end at marks have no interval and no replay");
	if (opts->replay && opts->interval_ns && opts->interval_ns != PERFCNTR_ONE_ROW)
		return perfcntr_fail(EINVAL, "a replay gives one row, so it has no interval");
	return 0;
}

/* One unknown number takes many metrics with it, so it is named once. */
static void note_left_out(const struct reasons *reasons)
{
	size_t num_without_sps = 0, num_others = 0;

	for (size_t i = 0; i < reasons->count; i++) {
		if (reasons->at[i].hint == PERFCNTR_HINT_NUM_SP)
			num_without_sps++;
		else if (num_others++ < MAX_NOTES)
			perfcntr_note("left out: %s", reasons->at[i].text);
	}
	if (num_others > MAX_NOTES)
		perfcntr_note("left out: %zu more", num_others - MAX_NOTES);
	if (num_without_sps)
		perfcntr_log(PERFCNTR_HINT_NUM_SP,
			     "left out: %zu metric%s, since this GPU's number of SPs is unknown",
			     num_without_sps, num_without_sps == 1 ? "" : "s");
}

int perfcntr_device_feed_plan(struct perfcntr_query *query)
{
	struct device_feed *feed = &query->device;
	struct reasons reasons = { 0 };
	int err = query->source->is_program ? perfcntr_program_feed_select(query) :
					      check_options(query);

	feed->info.size = sizeof(feed->info);
	if (!err)
		err = perfcntr_device_describe(query->source->device, &feed->info);
	if (!err)
		err = plan_what_fits(query, &reasons);
	if (!err)
		note_left_out(&reasons);
	free(reasons.at);
	if (err)
		return err;
	query->program = feed->plan->program;
	return choose_lengths(query);
}

static int reserve(struct perfcntr_query *query)
{
	struct device_feed *feed = &query->device;

	if (query->source->is_program)
		return perfcntr_program_feed_reserve(query);
	if (!is_marked(query->shape.kind))
		return perfcntr_session_new(feed->plan, &feed->opts, &feed->session);
	if (!feed->marks)
		feed->marks = perfcntr_alloc(1, sizeof(*feed->marks));
	return feed->marks ? perfcntr_meter_open(&feed->marks->meter, feed->plan, 0) : -ENOMEM;
}

/* A plan that was made while another run was between two passes has counted on that run's slots. */
int perfcntr_device_feed_reserve(struct perfcntr_query *query)
{
	int err = reserve(query);

	for (int i = 1; err == -EBUSY && i < RESERVE_TRIES; i++) {
		err = perfcntr_plan_revise(query->device.plan, 0);
		if (!err)
			err = choose_lengths(query);
		if (!err)
			err = reserve(query);
	}
	return err;
}

int perfcntr_device_feed_start(struct perfcntr_query *query)
{
	struct device_feed *feed = &query->device;
	int err = 0;

	if (feed->marks)
		return perfcntr_marks_begin(feed->marks);
	if (feed->between_runs) {
		feed->opts.pass++;
		err = reserve(query);
	}
	feed->between_runs = false;
	if (feed->program)
		return err;
	if (!err && feed->stopped)
		perfcntr_session_stop(feed->session);
	return err ? err : perfcntr_session_start(feed->session);
}

void perfcntr_device_feed_release(struct perfcntr_query *query)
{
	struct device_feed *feed = &query->device;

	perfcntr_session_free(feed->session);
	feed->session = NULL;
	if (feed->program)
		perfcntr_program_feed_release(query);
	if (feed->marks)
		perfcntr_meter_close(&feed->marks->meter);
}

void perfcntr_query_stop(struct perfcntr_query *query)
{
	struct device_feed *feed = &query->device;

	if (feed->session)
		perfcntr_session_stop(feed->session);
	else if (feed->program)
		perfcntr_program_feed_stop(query);
	else
		feed->stopped = query->window.ended = true;
	perfcntr_query_wake(query);
}

static bool has_enough_marks(const struct perfcntr_query *query)
{
	const struct perfcntr_query_opts *opts = &query->opts;
	const struct device_feed *feed = &query->device;

	return feed->stopped || (opts->num_rows && feed->marks->count >= opts->num_rows) ||
	       (opts->duration_ns && feed->marked_ns >= opts->duration_ns);
}

int perfcntr_query_mark(struct perfcntr_query *query, const struct perfcntr_scope *scope,
			uint32_t flags)
{
	struct device_feed *feed = &query->device;
	struct perfcntr_block *samples = query->samples;
	struct perfcntr_scope ours;
	size_t waiting;
	int err;

	if (!feed->marks || !query->started)
		return perfcntr_fail(EINVAL,
				     "marks are for a query of frames or ranges that has started");
	for (; !scope && samples->num_samples; feed->marks->count--)
		feed->marked_ns -= samples->duration_ns[--samples->num_samples];
	if (query->finished || has_enough_marks(query))
		return 0;
	if (!scope)
		return perfcntr_marks_begin(feed->marks);

	ours = *scope;
	ours.kind = query->shape.kind;
	waiting = samples->num_samples;
	err = perfcntr_marks_add(feed->marks, &ours, flags, samples);
	if (samples->num_samples > waiting)
		feed->marked_ns += samples->duration_ns[waiting];
	perfcntr_query_wake(query);
	return err;
}

static int read_marked(struct perfcntr_query *query)
{
	if (query->samples->num_samples || has_enough_marks(query))
		return (int)query->samples->num_samples;
	/* Keeps the GPU awake through a slow frame. */
	perfcntr_device_sleep_until(query->source->device, 0);
	return perfcntr_fail(EAGAIN, "no mark has ended a row");
}

static void label(const struct perfcntr_query *query, uint8_t flags)
{
	struct perfcntr_block *samples = query->samples;

	for (size_t i = 0; i < samples->num_samples; i++) {
		samples->scopes[i] = (struct perfcntr_scope){ query->shape.kind, 0, "", "" };
		samples->flags[i] |= flags;
	}
}

int perfcntr_device_feed_read(struct perfcntr_query *query, int64_t timeout_ns)
{
	struct device_feed *feed = &query->device;
	int count = 0;

	if (feed->program)
		return perfcntr_program_feed_read(query, timeout_ns);
	if (feed->marks)
		return read_marked(query);
	/* Polling would never see a virtual clock move. */
	if (feed->info.virtual_clock && !timeout_ns)
		timeout_ns = WATCH_NS;
	if (feed->session)
		count = perfcntr_session_read(feed->session, query->samples, timeout_ns);
	if (count > 0)
		label(query, query->opts.replay ? PERFCNTR_CONTINUED : 0);
	if (count || feed->stopped || !query->opts.replay ||
	    feed->opts.pass + 1 == feed->plan->num_passes)
		return count;
	perfcntr_device_feed_release(query);
	feed->between_runs = true;
	return perfcntr_fail(EINPROGRESS, "run %u of %u has ended", feed->opts.pass + 1,
			     feed->plan->num_passes);
}

int perfcntr_device_feed_peek(struct perfcntr_query *query)
{
	struct perfcntr_session *session = query->device.session;

	if (!session || session->ended || !session->ops->peek || query->device.info.virtual_clock ||
	    session->ops->peek(session, query->samples))
		return 0;
	label(query, PERFCNTR_SUPERSEDED);
	return (int)query->samples->num_samples;
}

uint64_t perfcntr_device_feed_wait(const struct perfcntr_query *query)
{
	const struct device_feed *feed = &query->device;
	const struct perfcntr_session *session = feed->session;
	u64 longest_ns = feed->info.capabilities & PERFCNTR_CAN_READ_NOW ? WATCH_NS : KEEP_AWAKE_NS;
	u64 now = perfcntr_device_now(query->source->device), due_ns;

	if (feed->program)
		return perfcntr_program_feed_wait(query);
	if (feed->marks)
		return query->samples->num_samples || has_enough_marks(query) ? 0 : longest_ns;
	if (!session || session->stopping || session->ended || feed->info.virtual_clock)
		return 0;
	due_ns = session->ops->due(session);
	return min(due_ns - min(now, due_ns), longest_ns);
}
