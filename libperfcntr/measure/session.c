// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "session.h"

int perfcntr_session_check(const struct perfcntr_plan *plan,
			   const struct perfcntr_session_opts *opts)
{
	u64 row_ns = opts->interval_ns ? opts->interval_ns : opts->duration_ns;
	u64 least_ns = perfcntr_plan_min_interval(plan);

	if (opts->duration_ns)
		row_ns = min(row_ns, opts->duration_ns);
	if (!opts->one_pass && plan->num_passes > 1 && row_ns && row_ns < least_ns)
		return perfcntr_fail(ERANGE, "%u passes need %s of at least %llums",
				     plan->num_passes,
				     row_ns == opts->interval_ns ? "an interval" : "a duration",
				     least_ns / NSEC_PER_MSEC);
	if (opts->interval_ns && (opts->interval_ns < PERFCNTR_IOC_MIN_PERIOD_NS ||
				  opts->interval_ns > PERFCNTR_IOC_MAX_PERIOD_NS))
		return perfcntr_fail(ERANGE, "the interval must be from 100us to 1h");
	return 0;
}

int perfcntr_session_new(const struct perfcntr_plan *plan, const struct perfcntr_session_opts *opts,
			 struct perfcntr_session **session)
{
	struct perfcntr_session_opts ours;
	struct perfcntr_session *made;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);
	bool streams;

	if (!ours.one_pass)
		ours.pass = 0;
	if (!err)
		err = perfcntr_plan_check_pass(plan, ours.pass);
	if (!err)
		err = perfcntr_session_check(plan, &ours);
	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	if (!made)
		return perfcntr_no_memory();
	streams = (ours.one_pass || plan->num_passes == 1) && plan->passes[ours.pass].count;
	made->plan = plan;
	made->opts = ours;
	made->ops = streams ? &perfcntr_streamed_ops : &perfcntr_rotation_ops;
	err = perfcntr_meter_open(&made->meter, plan, ours.pass);
	if (err)
		free(made);
	else
		*session = made;
	return err;
}

void perfcntr_session_free(struct perfcntr_session *session)
{
	if (!session)
		return;
	perfcntr_meter_close(&session->meter);
	perfcntr_block_free(session->streamed.block);
	free(session);
}

int perfcntr_session_start(struct perfcntr_session *session)
{
	u64 duration_ns = session->opts.duration_ns;
	int err;

	if (session->started)
		return perfcntr_fail(EINVAL, "the session has been started before");
	err = session->ops->start(session);
	if (err)
		return err;
	session->started = true;
	session->end_ns = duration_ns ? perfcntr_add_time(session->start_ns, duration_ns) : U64_MAX;
	return 0;
}

void perfcntr_session_stop(struct perfcntr_session *session)
{
	session->stopping = true;
}

int perfcntr_session_read(struct perfcntr_session *session, struct perfcntr_block *block,
			  int64_t timeout_ns)
{
	const struct perfcntr_plan *plan = session->plan;
	size_t num_inputs = perfcntr_program_num_inputs(plan->program);
	u64 deadline_ns = U64_MAX;
	int err;

	if (!session->started)
		return perfcntr_fail(EINVAL, "the session has not been started");
	if (block->num_columns < num_inputs)
		return perfcntr_fail(EINVAL, "the block has %zu columns, and the plan %zu inputs",
				     block->num_columns, num_inputs);
	block->num_samples = 0;
	if (session->ended)
		return 0;
	if (timeout_ns >= 0)
		deadline_ns = perfcntr_add_time(perfcntr_device_now(plan->device), timeout_ns);
	err = session->ops->read(session, block, deadline_ns);
	if (session->ended)
		perfcntr_meter_close(&session->meter);
	/* What was measured comes first. An error that lasts is met again by the next call. */
	if (block->num_samples)
		return (int)block->num_samples;
	if (err || session->ended)
		return err;
	return perfcntr_fail(EAGAIN, "no sample came in time");
}
