// SPDX-License-Identifier: MIT
#include <poll.h>
#include <unistd.h>

#include "receiver.h"
#include "slots.h"

/* A buffer's brackets last this long even at 200,000 submits a second. */
#define STEP_NS (5 * NSEC_PER_MSEC)
#define SLICE_NS (10 * NSEC_PER_MSEC)
#define MAX_PROCESSES 256
#define MAX_UNREAD_ROWS 16384U

static bool has_brackets(const struct receiver *receiver)
{
	return plan_has_brackets(&receiver->rules.plan);
}

static struct perfcntr_device *device_of(const struct receiver *receiver)
{
	return receiver->rules.plan.plan->device;
}

int perfcntr_receiver_open(struct receiver *receiver)
{
	struct work_plan *plan = &receiver->rules.plan;
	struct perfcntr_device *device = device_of(receiver);
	int err;

	receiver->has_origin = receiver->stopping = false;
	receiver->rules.rows = receiver->rules.frames_ns = receiver->rules.frames_end_ns = 0;
	receiver->rules.most_nested_rows = 0;
	receiver->work = perfcntr_work_new(plan);
	if (!receiver->work || perfcntr_block_new(receiver->work->num_inputs, 1, &receiver->lap))
		err = -ENOMEM;
	else if (perfcntr_slots_is_device(device))
		err = perfcntr_slots_assign(plan->plan, plan->first_pass, plan->setup,
					    plan->inputs);
	else
		err = perfcntr_meter_open(&receiver->meter, plan->plan, plan->first_pass);
	if (!err)
		err = perfcntr_peer_listen(plan->setup);
	if (err < 0) {
		perfcntr_receiver_close(receiver);
		return err;
	}
	receiver->listener = err;
	return 0;
}

static int begin_rows(struct receiver *receiver, struct process *process, u64 start_ns, u64 now)
{
	if (!receiver->has_origin) {
		receiver->has_origin = true;
		receiver->origin_ns = now;
		receiver->rules.from_ns = receiver->skip_ns ? now + receiver->skip_ns : 0;
	}
	if (receiver->rules.kind == PERFCNTR_SCOPE_PASS && !process->passes) {
		process->passes = perfcntr_alloc(1, sizeof(*process->passes));
		if (!process->passes)
			return -ENOMEM;
	}
	return perfcntr_scopes_init(&process->scopes, &receiver->rules, process->peer.log,
				    process->peer.pid, start_ns);
}

/* For the remark at the end. What comes after the last row is in no row, so it is left out. */
static void count_submits(struct receiver *receiver, u32 count, bool invalid)
{
	if (has_enough_rows(&receiver->rules))
		return;
	receiver->num_submits += count;
	receiver->num_invalid += invalid ? count : 0;
}

/* What was dropped is not known, so each dropped event is taken for a submit. */
static int note_drops(struct receiver *receiver, struct process *process, u32 dropped, u64 now)
{
	struct work *work = receiver->work;
	u32 count = dropped - process->dropped;

	if (!count)
		return 0;
	process->dropped = dropped;
	count_submits(receiver, count, true);
	perfcntr_scopes_break(&process->scopes);
	perfcntr_work_clear(work, &receiver->rules.plan, process->scopes.turn);
	perfcntr_work_invalidate(work, PERFCNTR_LOST);
	work->weight = count;
	work->start_ns = work->end_ns = now;
	return perfcntr_scopes_add(&process->scopes, work, 0);
}

static int add_pass(struct receiver *receiver, struct process *process,
		    const struct capture_event *event)
{
	perfcntr_render_passes_finish(process->passes, &receiver->rules.plan, event,
				      receiver->work);
	count_submits(receiver, 1, receiver->work->invalid);
	return perfcntr_scopes_add_pass(&process->scopes, receiver->work, event->name);
}

static int take_for_passes(struct receiver *receiver, struct process *process,
			   const struct capture_event *event, const struct work *work)
{
	if (event->type == CAPTURE_SUBMIT)
		perfcntr_render_passes_add_submit(process->passes, work);
	else if (event->type == CAPTURE_COUNTS)
		perfcntr_render_passes_add_counts(process->passes, event);
	return event->type == CAPTURE_PASS ? add_pass(receiver, process, event) : 0;
}

/* Each pass that was submitted but never reported gets a marked row, so that totals show the gap. */
static int add_unread_passes(struct receiver *receiver, struct process *process, u64 end_ns)
{
	const struct capture_event event = { .time_ns = end_ns, .name = "unread" };
	const struct capture_log *log = process->peer.log;
	u32 count = READ_ONCE(log->render_passes) - process->passes->num_finished;
	int err = 0;

	/* If it runs on, what it still has in flight lies after the end of the measurement. */
	if (!process->peer.hung_up)
		count = READ_ONCE(log->dropped_passes);
	for (u32 i = 0; !err && (int32_t)count > 0 && i < min(count, MAX_UNREAD_ROWS); i++)
		err = add_pass(receiver, process, &event);
	return err;
}

static int take_bracketed(struct receiver *receiver, struct process *process,
			  const struct capture_event *event, struct work *work, u64 trusted_ns)
{
	const struct capture_log *log = process->peer.log;
	int err = 0;

	if (event->type == CAPTURE_BUFFER)
		return 0;
	if (!process->scopes.rules)
		err = begin_rows(receiver, process, log->start_ns, event->time_ns);
	if (!err && process->passes)
		return take_for_passes(receiver, process, event, work);
	if (!err)
		err = note_drops(receiver, process, event->dropped, event->time_ns);
	if (err)
		return err;
	process->scopes.blind = !READ_ONCE(log->uses_msm);
	if (event->type != CAPTURE_SUBMIT)
		return perfcntr_scopes_mark(&process->scopes, event, event->time_ns);
	if (event->time_ns < trusted_ns)
		perfcntr_work_invalidate_counts(work, PERFCNTR_LOST);
	count_submits(receiver, 1, work->invalid);
	return perfcntr_scopes_add(&process->scopes, work, event->track);
}

static int begin_lap(struct receiver *receiver, u32 turn)
{
	const struct work_plan *plan = &receiver->rules.plan;

	return perfcntr_meter_begin(&receiver->meter,
				    plan->first_pass + capture_pass(turn, plan->setup->num_passes));
}

/* Puts the counts since the last mark into receiver->work, and counts on in the pass of @turn. */
static int end_lap(struct receiver *receiver, u32 turn)
{
	const struct work_plan *plan = &receiver->rules.plan;
	struct perfcntr_meter *meter = &receiver->meter;
	int err;

	perfcntr_pass_virtual_time(device_of(receiver), meter->lap_ns, VIRTUAL_FRAME_NS);
	receiver->lap->num_samples = 0;
	err = perfcntr_meter_lap(meter, receiver->lap);
	if (err)
		return err;
	perfcntr_work_from_sample(receiver->work, receiver->lap);
	if (meter->reserved &&
	    meter->pass == plan->first_pass + capture_pass(turn, plan->setup->num_passes))
		return 0;
	return begin_lap(receiver, turn);
}

/*
 * The whole GPU's counts can be given to only one process, the leader: the first to make a mark. The
 * start of a first frame is not enough, since a launcher may only be probing GL. Until one of them
 * ends a frame, all that have started one are counted.
 */
static bool may_lead(struct receiver *receiver, struct process *process,
		     const struct capture_event *mark)
{
	if (receiver->rules.kind != PERFCNTR_SCOPE_PROCESS &&
	    mark->scope != receiver->rules.plan.setup->row_scope)
		return false;
	if (receiver->leader && !receiver->warned)
		perfcntr_note(
			"another process uses the GPU too; it gets no rows meanwhile, but its "
			"work is counted");
	receiver->warned |= !!receiver->leader;
	process->waits_to_lead = receiver->leader;
	return !receiver->leader;
}

static void choose_leader(struct receiver *receiver, struct process *leader)
{
	receiver->leader = leader;
	for (size_t i = 0; i < receiver->processes.count; i++) {
		struct process *process = receiver->processes.at[i];

		if (process == leader || !process->scopes.rules)
			continue;
		perfcntr_scopes_free(&process->scopes);
		process->scopes.rules = NULL;
	}
}

static bool is_counting(const struct receiver *receiver)
{
	for (size_t i = 0; i < receiver->processes.count; i++)
		if (receiver->processes.at[i]->scopes.rules)
			return true;
	return false;
}

static int add_lap_to_others(struct receiver *receiver, const struct process *except)
{
	int err = 0;

	for (size_t i = 0; !err && i < receiver->processes.count; i++) {
		struct process *process = receiver->processes.at[i];

		if (process != except && process->scopes.rules)
			err = perfcntr_scopes_add(&process->scopes, receiver->work, 0);
	}
	return err;
}

/* The program stands still until it is answered. */
static int take_drained(struct receiver *receiver, struct process *process,
			struct capture_event *mark)
{
	bool was_counted = process->scopes.rules;
	int err = 0;

	if (process != receiver->leader && !may_lead(receiver, process, mark)) {
		perfcntr_peer_answer(&process->peer);
		return 0;
	}
	if (mark->type != CAPTURE_START || receiver->rules.kind != PERFCNTR_SCOPE_FRAME)
		choose_leader(receiver, process);
	/* A process's own passes take turns by the clock, and a virtual one moves at each mark. */
	if (receiver->rules.kind == PERFCNTR_SCOPE_PROCESS) {
		receiver->turn += was_counted && device_of(receiver)->virtual_clock;
		mark->turn = receiver->turn;
	}
	err = is_counting(receiver) ? end_lap(receiver, mark->turn) :
				      begin_lap(receiver, mark->turn);
	mark->time_ns = was_counted ? receiver->work->end_ns : receiver->meter.lap_ns;
	if (!err)
		err = add_lap_to_others(receiver, process);
	if (!err && !was_counted)
		err = begin_rows(receiver, process, mark->time_ns, mark->time_ns);
	/* If it went on without us, the reading may hold later work too. */
	if (!perfcntr_peer_answer(&process->peer) || err)
		return err;
	if (was_counted)
		err = perfcntr_scopes_add(&process->scopes, receiver->work, 0);
	return err ? err : perfcntr_scopes_mark(&process->scopes, mark, receiver->meter.lap_ns);
}

/* Ends a lap with no mark, so that a process's counter passes can take turns. */
static int take_slice(struct receiver *receiver)
{
	int err = end_lap(receiver, ++receiver->turn);

	return err ? err : perfcntr_scopes_add(&receiver->leader->scopes, receiver->work, 0);
}

/* A game that outlives its launcher gets a row from then on. It may make no mark to ask for one. */
static int choose_next_leader(struct receiver *receiver)
{
	for (size_t i = 0; i < receiver->processes.count; i++) {
		struct process *process = receiver->processes.at[i];
		int err;

		if (!process->waits_to_lead)
			continue;
		process->waits_to_lead = false;
		err = begin_lap(receiver, receiver->turn);
		if (err)
			return err;
		receiver->leader = process;
		return begin_rows(receiver, process, receiver->meter.lap_ns,
				  receiver->meter.lap_ns);
	}
	return 0;
}

/* Names the causes that mark frames and labels although no submit is marked. Each is said once. */
static void note_causes(struct receiver *receiver, const struct scopes *scopes)
{
	bool has_marks = receiver->rules.plan.setup->scopes & (CAPTURE_FRAMES | CAPTURE_LABELS);

	if (scopes->blind && !receiver->noted_blind)
		perfcntr_note("no submit of %s could be measured: it does not use msm, or its "
			      "launcher replaced LD_PRELOAD",
			      scopes->name);
	receiver->noted_blind |= scopes->blind;
	if (scopes->blind || !scopes->ever_deferred || !has_marks || receiver->noted_deferred)
		return;
	perfcntr_note(
		"%s waits for a semaphore before it signals it, so Turnip submits late: frames "
		"and labels around those submits are marked",
		scopes->name);
	receiver->noted_deferred = true;
}

static int end_process(struct receiver *receiver, struct process *process)
{
	u64 end_ns = process->peer.gone_ns;
	int err = 0;

	if (!process->scopes.rules)
		return 0;
	note_causes(receiver, &process->scopes);
	if (process->peer.hung_up)
		perfcntr_scopes_note_unended(&process->scopes);
	if (process->passes) {
		err = add_unread_passes(receiver, process, end_ns);
	} else if (has_brackets(receiver)) {
		err = note_drops(receiver, process, READ_ONCE(process->peer.log->dropped), end_ns);
	} else if (receiver->rules.kind == PERFCNTR_SCOPE_PROCESS) {
		if (READ_ONCE(process->peer.log->dropped))
			perfcntr_note("the row of %s ends where it went on unmeasured",
				      process->scopes.name);
		err = take_slice(receiver);
		end_ns = receiver->work->end_ns;
	} else {
		end_ns = receiver->meter.lap_ns;
	}
	return err ? err : perfcntr_scopes_end(&process->scopes, end_ns);
}

static void remove_process(struct receiver *receiver, size_t index)
{
	struct process **at = &receiver->processes.at[index], *process = *at;

	if (process->scopes.rules)
		perfcntr_scopes_free(&process->scopes);
	if (receiver->leader == process)
		receiver->leader = NULL;
	perfcntr_peer_close(&process->peer);
	free(process->passes);
	free(process);
	memmove(at, at + 1, (--receiver->processes.count - index) * sizeof(struct process *));
}

/* Those beyond the limit wait in the socket's backlog, with their logs. */
static int accept_processes(struct receiver *receiver)
{
	struct peer peer;

	while (receiver->processes.count < MAX_PROCESSES &&
	       perfcntr_peer_accept(receiver->listener, receiver->uid, receiver->rules.plan.setup,
				    &peer)) {
		struct process *process = perfcntr_alloc(1, sizeof(*process));

		if (!process || vector_push(&receiver->processes, process)) {
			perfcntr_peer_close(&peer);
			free(process);
			return -ENOMEM;
		}
		process->peer = peer;
	}
	return 0;
}

static int serve(struct receiver *receiver, struct process *process, u64 trusted_ns)
{
	struct work *work = perfcntr_work_new(&receiver->rules.plan);
	bool brackets = has_brackets(receiver);
	struct capture_event event;
	int err = work ? 0 : -ENOMEM;

	perfcntr_peer_update(&process->peer, brackets);
	if (receiver->stopping)
		perfcntr_peer_dismiss(&process->peer);
	for (u32 i = 0; !err && i < CAPTURE_LOG_EVENTS &&
			perfcntr_peer_next(&process->peer, &receiver->rules.plan, &event, work);
	     i++)
		err = brackets ? take_bracketed(receiver, process, &event, work, trusted_ns) :
				 take_drained(receiver, process, &event);
	free(work);
	return err;
}

/*
 * With brackets a socket is watched only for its end: the files in it wait for their events.
 * Returns false if the time ran out, and so no process waits to be accepted.
 */
static bool await_events(struct receiver *receiver, u64 timeout_ns)
{
	struct pollfd files[MAX_PROCESSES + 1];
	const struct timespec timeout = { .tv_nsec = (long)min(timeout_ns, STEP_NS) };
	nfds_t count = 0;

	if (receiver->processes.count < MAX_PROCESSES)
		files[count++] = (struct pollfd){ receiver->listener, POLLIN, 0 };
	for (size_t i = 0; i < receiver->processes.count; i++) {
		const struct peer *peer = &receiver->processes.at[i]->peer;

		if (!peer->hung_up)
			files[count++] = (struct pollfd){ peer->socket,
							  has_brackets(receiver) ? 0 : POLLIN, 0 };
	}
	return ppoll(files, count, &timeout, NULL) != 0;
}

static int watch_clock(struct receiver *receiver)
{
	struct perfcntr_device *device = device_of(receiver);
	u64 now = perfcntr_device_now(device);

	if (has_enough_rows(&receiver->rules) ||
	    (receiver->duration_ns && receiver->has_origin &&
	     now - receiver->origin_ns >= receiver->skip_ns + receiver->duration_ns))
		perfcntr_receiver_stop(receiver);
	if (has_brackets(receiver))
		return 0;
	/* Keeps the GPU awake through a slow frame. */
	perfcntr_device_sleep_until(device, 0);
	if (receiver->leader && receiver->rules.kind == PERFCNTR_SCOPE_PROCESS &&
	    !device->virtual_clock && now >= receiver->meter.lap_ns + SLICE_NS)
		return take_slice(receiver);
	return 0;
}

int perfcntr_receiver_step(struct receiver *receiver, u64 timeout_ns)
{
	u64 trusted_ns = 0;
	int err = 0;

	if (await_events(receiver, timeout_ns))
		err = accept_processes(receiver);
	if (perfcntr_slots_is_device(device_of(receiver)))
		trusted_ns = perfcntr_slots_watch(device_of(receiver));
	for (size_t i = 0; !err && i < receiver->processes.count;) {
		struct process *process = receiver->processes.at[i];

		err = serve(receiver, process, trusted_ns);
		if (err || !perfcntr_peer_has_ended(&process->peer, has_brackets(receiver))) {
			i++;
			continue;
		}
		err = end_process(receiver, process);
		remove_process(receiver, i);
	}
	if (!err && !receiver->leader && receiver->rules.kind == PERFCNTR_SCOPE_PROCESS)
		err = choose_next_leader(receiver);
	return err ? err : watch_clock(receiver);
}

void perfcntr_receiver_stop(struct receiver *receiver)
{
	/* A short program may have come and gone since the last step. */
	if (!receiver->stopping && receiver->listener >= 0)
		accept_processes(receiver);
	receiver->stopping = true;
}

void perfcntr_receiver_close(struct receiver *receiver)
{
	while (receiver->processes.count)
		remove_process(receiver, receiver->processes.count - 1);
	if (receiver->listener >= 0)
		close(receiver->listener);
	receiver->listener = -1;
	if (perfcntr_slots_is_device(device_of(receiver)))
		perfcntr_slots_release(device_of(receiver));
	perfcntr_meter_close(&receiver->meter);
	perfcntr_block_free(receiver->lap);
	free(receiver->work);
	receiver->lap = NULL;
	receiver->work = NULL;
}
