// SPDX-License-Identifier: MIT
#include <errno.h>

#include "display/progress.h"
#include "measure.h"

/* A signal that comes just before a wait is noticed this much later. */
#define WAIT_NS 250000000

int measurement_plan(struct measurement *m, const struct options *options,
		     struct perfcntr_query_opts *opts, bool share)
{
	int err;

	opts->size = sizeof(*opts);
	opts->selection = selection_of(options);
	err = perfcntr_query_new(m->source, NULL, opts, &m->query);
	if (err == -ERANGE)
		return fail_usage("%s", perfcntr_last_error());
	if (err || (share && perfcntr_device_share(perfcntr_source_device(m->source), &m->shared)))
		return fail_library();
	return 0;
}

int measurement_open_output(struct measurement *m, const struct options *options)
{
	int status, err;

	signals_catch();
	status = open_output(options, &m->output);
	if (status)
		return status;
	command_avoid(m->output, options->format);
	progress_begin(m->output, options->format);
	err = (m->write ?: perfcntr_query_write)(m->query, m->output, options->format);
	return err ? fail_with(err) : 0;
}

/* A command that failed did not do the same work, so its replay ends there. */
static int start_next_pass(struct measurement *m, const struct command_hooks *hooks,
			   unsigned int passes_done)
{
	struct perfcntr_query_info info = { .size = sizeof(info) };
	int status = 0;

	if (command_is_running())
		m->command_status = command_wait();
	if (!m->command_status && !signals_want_end()) {
		int err = perfcntr_query_start(m->query);

		status = err ? fail_with(err) : hooks->start(hooks->context);
		if (!status)
			return 0;
	}
	perfcntr_query_describe(m->query, &info);
	note("stopped after pass %u of %u", passes_done, perfcntr_plan_num_passes(info.plan));
	perfcntr_query_stop(m->query);
	return status;
}

int measurement_read(struct measurement *m, const struct command_hooks *hooks, int *status)
{
	bool live = perfcntr_source_device(m->source);
	unsigned int passes_done = 0;
	int result;

	do {
		if (signals_want_end() || (hooks->has_ended && hooks->has_ended(hooks->context)))
			perfcntr_query_stop(m->query);
		result = perfcntr_query_read_block(m->query, NULL, hooks->poll_ns ?: WAIT_NS);
		if (result == -EINPROGRESS && hooks->start)
			*status = start_next_pass(m, hooks, ++passes_done);
		progress_update(m->query);
	} while (result > 0 ||
		 (live && (result == -EAGAIN || result == -EINTR || result == -EINPROGRESS)));
	return result;
}

int measurement_end(struct measurement *m, int status)
{
	progress_clear();
	perfcntr_query_free(m->query);
	status = close_output(m->output, status);
	if (!m->command_status)
		m->command_status = command_wait();
	perfcntr_source_close(m->source);
	return m->command_status ? m->command_status : status;
}
