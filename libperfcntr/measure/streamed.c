// SPDX-License-Identifier: MIT
/* A session of one pass: the device samples it, and nothing is reprogrammed. */
#include "session.h"

/* Samples gather for this long between wake-ups. */
#define BATCH_NS (100 * NSEC_PER_MSEC)

static int start(struct perfcntr_session *session)
{
	u64 period_ns = session->opts.interval_ns ? session->opts.interval_ns : PERFCNTR_SLICE_NS;
	const struct perfcntr_stream_opts opts = {
		.size = sizeof(opts),
		.period_ns = period_ns,
		.watermark = max(BATCH_NS / period_ns, 1),
	};
	int err = perfcntr_counters_start_stream(session->meter.counters, &opts);

	session->streamed.period_ns = period_ns;
	session->start_ns = perfcntr_device_now(session->plan->device);
	return err;
}

static void admit(struct perfcntr_session *session, struct perfcntr_block *block, size_t i)
{
	const struct perfcntr_session_opts *opts = &session->opts;
	struct perfcntr_streamed *streamed = &session->streamed;
	const struct perfcntr_block *from = streamed->block;

	block->time_ns[i] = from->time_ns[i];
	block->duration_ns[i] = from->duration_ns[i];
	block->pass[i] = opts->pass;
	block->row[i] = session->row;
	block->flags[i] = opts->interval_ns ? 0 : PERFCNTR_CONTINUED;
	/* A late slice still has every count, and no row goes missing. */
	block->lost[i] = opts->interval_ns ? from->lost[i] : 0;

	if (!opts->interval_ns) {
		session->ended = from->time_ns[i] >= session->end_ns;
		return;
	}
	/* Periods are counted, not timed, so that jitter cannot add a row. */
	streamed->periods += 1 + from->lost[i];
	session->ended =
		++session->row == opts->num_rows ||
		(opts->duration_ns && streamed->periods * streamed->period_ns >= opts->duration_ns);
}

/* From the order of the pass to that of the plan's inputs. */
static void spread_counts(const struct perfcntr_session *session, struct perfcntr_block *block,
			  size_t count)
{
	const struct perfcntr_pass *pass = &session->plan->passes[session->meter.pass];
	const struct perfcntr_block *from = session->streamed.block;

	perfcntr_blank_inputs(session->plan, block, 0, count);
	for (size_t i = 0; i < pass->count; i++)
		block_copy_cells(block, pass->counters[i].input * block->capacity, from,
				 i * from->capacity, count);
	block->num_samples = count;
}

static void deliver(struct perfcntr_session *session, struct perfcntr_block *block)
{
	size_t count = 0;

	while (count < session->streamed.block->num_samples && !session->ended)
		admit(session, block, count++);
	spread_counts(session, block, count);
}

static u64 time_to_wait(const struct perfcntr_session *session, u64 now, u64 deadline_ns)
{
	u64 rows_left = session->opts.num_rows - session->row;
	u64 period_ns = session->streamed.period_ns;
	u64 until = min(deadline_ns, session->end_ns);
	u64 wait_ns = until > now ? min(until - now, PERFCNTR_IOC_MAX_PERIOD_NS) : 0;

	if (session->opts.num_rows && session->opts.interval_ns && rows_left < BATCH_NS / period_ns)
		return min(wait_ns, rows_left * period_ns + PERFCNTR_SLICE_NS);
	return wait_ns;
}

static int step(struct perfcntr_session *session, struct perfcntr_block *block, u64 deadline_ns)
{
	struct perfcntr_streamed *streamed = &session->streamed;
	struct perfcntr_counters *counters = session->meter.counters;
	u64 now = perfcntr_device_now(session->plan->device);
	bool over = session->stopping || now >= session->end_ns;
	int count = over ? perfcntr_counters_stop_stream(counters) : 0;

	if (!count)
		count = perfcntr_counters_read_stream(counters, streamed->block,
						      time_to_wait(session, now, deadline_ns));
	if (count > 0)
		deliver(session, block);
	session->ended |= over && !count;
	return min(count, 0);
}

static int read_samples(struct perfcntr_session *session, struct perfcntr_block *block,
			u64 deadline_ns)
{
	struct perfcntr_streamed *streamed = &session->streamed;
	int err = 0;

	if (!streamed->block || streamed->block->capacity != block->capacity) {
		perfcntr_block_free(streamed->block);
		streamed->block = NULL;
		err = perfcntr_block_new(perfcntr_meter_count(&session->meter), block->capacity,
					 &streamed->block);
	}
	while (!err) {
		err = step(session, block, deadline_ns);
		if (block->num_samples || session->ended ||
		    perfcntr_device_now(session->plan->device) >= deadline_ns)
			break;
	}
	return err;
}

static u64 due(const struct perfcntr_session *session)
{
	const struct perfcntr_streamed *streamed = &session->streamed;
	u64 now = perfcntr_device_now(session->plan->device);
	u64 next_ns = session->opts.interval_ns ?
			      session->start_ns + (streamed->periods + 1) * streamed->period_ns :
			      now + BATCH_NS;

	/* A record that is late is looked for again soon, but not at once. */
	return min(max(next_ns, now + PERFCNTR_MIN_SLICE_NS), session->end_ns);
}

static int peek(struct perfcntr_session *session, struct perfcntr_block *block)
{
	struct perfcntr_block *from = session->streamed.block;
	int err;

	if (!from || session->streamed.period_ns <= BATCH_NS)
		return 0;
	err = perfcntr_counters_peek_stream(session->meter.counters, from);
	perfcntr_block_copy_labels(block, 0, from, 0, from->num_samples);
	spread_counts(session, block, from->num_samples);
	return err;
}

const struct perfcntr_session_ops perfcntr_streamed_ops = { start, read_samples, due, peek };
