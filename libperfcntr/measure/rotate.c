// SPDX-License-Identifier: MIT
/* A session of several passes: each in turn holds the slots for a slice of time. */
#include "session.h"

#define SLICE_PER_CHANGE 5
#define MAX_SLICE_NS (200 * NSEC_PER_MSEC)

static unsigned int passes_per_cycle(const struct perfcntr_session *session)
{
	return session->opts.one_pass ? 1 : session->plan->num_passes;
}

static int start(struct perfcntr_session *session)
{
	struct perfcntr_rotation *rotation = &session->rotation;
	int err = perfcntr_meter_begin(&session->meter, session->meter.pass);

	session->start_ns = rotation->covered_ns = rotation->row_end_ns = session->meter.lap_ns;
	return err;
}

/* Rows end at whole intervals from the start, so a late one does not shift those after it. */
static void begin_row(struct perfcntr_session *session)
{
	struct perfcntr_rotation *rotation = &session->rotation;
	u64 interval_ns = session->opts.interval_ns;

	rotation->row_end_ns = interval_ns ?
				       min(rotation->row_end_ns + interval_ns, session->end_ns) :
				       session->end_ns;
}

/*
 * Slices start short, so that even a brief run is spread over all passes. They are longer where a
 * change of pass waits for the GPU, so that most of the time is still measured.
 */
static u64 slice_length(const struct perfcntr_rotation *rotation)
{
	u64 ramp_ns = min((rotation->cycles + 1) * PERFCNTR_MIN_SLICE_NS, PERFCNTR_SLICE_NS);
	u64 change_ns = rotation->changes ? rotation->changing_ns / rotation->changes : 0;

	return min(max(ramp_ns, SLICE_PER_CHANGE * change_ns), MAX_SLICE_NS);
}

/* A cycle takes the rest of its row if another would not fit, so that no slice is very short. */
static void begin_cycle(struct perfcntr_session *session)
{
	struct perfcntr_rotation *rotation = &session->rotation;
	unsigned int passes = passes_per_cycle(session);
	u64 length_ns = passes * slice_length(rotation), left_ns;

	if (!rotation->row_is_whole)
		begin_row(session);
	left_ns = rotation->row_end_ns - min(rotation->covered_ns, rotation->row_end_ns);
	if (left_ns < 2 * length_ns || (passes == 1 && session->opts.interval_ns))
		length_ns = left_ns;
	rotation->cycle_end_ns = rotation->covered_ns + length_ns;
	rotation->least_slice_ns =
		max(length_ns, left_ns ? 0 : (u64)passes * PERFCNTR_MIN_SLICE_NS) / passes / 2;
	rotation->pass = session->opts.pass + perfcntr_opening_pass(rotation->cycles, passes);
	rotation->slices_left = passes;
	rotation->cycles++;
}

/* Makes the block's last sample a part of the row. A late one takes in the rows that it overran. */
static void admit(struct perfcntr_session *session, struct perfcntr_block *block)
{
	struct perfcntr_rotation *rotation = &session->rotation;
	size_t i = block->num_samples - 1;
	u64 interval_ns = session->opts.interval_ns;
	u64 late_ns = block->time_ns[i] - min(rotation->row_end_ns, block->time_ns[i]);

	block->lost[i] = interval_ns ? late_ns / interval_ns : 0;
	block->row[i] = session->row;
	block->flags[i] = PERFCNTR_CONTINUED;
	rotation->covered_ns = block->time_ns[i];
	rotation->row_end_ns += block->lost[i] * interval_ns;
}

/* The time that a change of pass took is a sample with no counts. */
static void add_change(struct perfcntr_session *session, struct perfcntr_block *block, u64 end_ns)
{
	struct perfcntr_rotation *rotation = &session->rotation;
	size_t i = perfcntr_subtract(&(struct snapshot){ .time_ns = rotation->covered_ns },
				     &(struct snapshot){ .time_ns = end_ns }, 0, block);

	block->pass[i] = session->plan->num_passes;
	perfcntr_blank_inputs(session->plan, block, i, 1);
	rotation->changes++;
	rotation->changing_ns += block->duration_ns[i];
	admit(session, block);
}

static int begin_slice(struct perfcntr_session *session, struct perfcntr_block *block)
{
	struct perfcntr_rotation *rotation = &session->rotation;
	struct perfcntr_meter *meter = &session->meter;
	u64 now, left_ns;

	if (!rotation->slices_left)
		begin_cycle(session);
	/* A pass that follows itself just keeps counting. */
	if (meter->pass != rotation->pass || !meter->reserved) {
		int err = perfcntr_meter_begin(meter, rotation->pass);

		if (err)
			return err;
	}
	now = meter->lap_ns;
	if (now > rotation->covered_ns)
		add_change(session, block, now);
	left_ns = rotation->cycle_end_ns - min(now, rotation->cycle_end_ns);
	rotation->slice_end_ns =
		now + max(left_ns / rotation->slices_left, rotation->least_slice_ns);
	rotation->in_slice = true;
	return 0;
}

static void end_cycle(struct perfcntr_session *session)
{
	struct perfcntr_rotation *rotation = &session->rotation;

	rotation->row_is_whole = true;
	if (max(rotation->cycle_end_ns, rotation->covered_ns) < rotation->row_end_ns)
		return;
	rotation->row_is_whole = false;
	session->row++;
	session->ended = session->stopping || session->row == session->opts.num_rows ||
			 max(rotation->row_end_ns, rotation->covered_ns) >= session->end_ns;
}

static int end_slice(struct perfcntr_session *session, struct perfcntr_block *block)
{
	struct perfcntr_rotation *rotation = &session->rotation;
	int err = perfcntr_meter_lap(&session->meter, block);
	u64 row = session->row;

	if (err)
		return err;
	admit(session, block);
	rotation->in_slice = false;
	rotation->pass = session->opts.pass + (rotation->pass + 1) % passes_per_cycle(session);
	if (!--rotation->slices_left)
		end_cycle(session);
	session->ended |= session->stopping && rotation->row_is_whole;
	if (session->row != row)
		block->flags[block->num_samples - 1] = 0;
	return 0;
}

/* Once stopped, only the passes that the row still lacks are waited for, and briefly. */
static u64 slice_end(const struct perfcntr_session *session)
{
	const struct perfcntr_rotation *rotation = &session->rotation;
	u64 brief_ns = rotation->row_is_whole ? 0 : PERFCNTR_MIN_SLICE_NS;

	return min(rotation->slice_end_ns,
		   session->stopping ? rotation->covered_ns + brief_ns : U64_MAX);
}

static int read_slices(struct perfcntr_session *session, struct perfcntr_block *block,
		       u64 deadline_ns)
{
	u64 row = session->row;
	int err = 0;

	while (!err && !session->ended && block->num_samples < block->capacity) {
		u64 end_ns = slice_end(session);

		if (!session->rotation.in_slice) {
			err = begin_slice(session, block);
			continue;
		}
		/* A finished row is handed over while the next one counts. */
		if (session->row != row)
			break;
		err = perfcntr_device_sleep_until(session->plan->device, min(end_ns, deadline_ns));
		if (err || deadline_ns < end_ns)
			break;
		err = end_slice(session, block);
	}
	return err;
}

static u64 due(const struct perfcntr_session *session)
{
	return session->rotation.in_slice ? slice_end(session) : 0;
}

const struct perfcntr_session_ops perfcntr_rotation_ops = {
	.start = start,
	.read = read_slices,
	.due = due,
};
