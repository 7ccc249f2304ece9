// SPDX-License-Identifier: MIT
#include <errno.h>

#include "display/progress.h"
#include "measure.h"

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
