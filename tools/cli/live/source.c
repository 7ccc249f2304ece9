// SPDX-License-Identifier: MIT
/* A session as a source, with the command that runs during it. */
#include <errno.h>
#include <string.h>

#include "live.h"

/* A signal that comes just before a wait is noticed this much later. */
#define WAIT_NS 250000000

struct live_source {
	struct source source;
	const struct selection *selection;
	struct live_opts opts;
	struct perfcntr_session_opts session_opts;
	struct perfcntr_session *session;
	struct perfcntr_block *inputs;
	const size_t *columns;
	size_t num_columns;
	const char *settings[2];
	char *error;
	int status; /* of the latest command that was waited for */
};

static struct live_source *live_of(struct source *source)
{
	return (struct live_source *)source;
}

static int end_with_error(struct live_source *live)
{
	live->error = xstrdup(perfcntr_last_error());
	return 0;
}

static int start_command(struct live_source *live)
{
	if (live->opts.command)
		live->status =
			command_start(live->opts.command, live->settings, live->selection->device);
	return live->status;
}

static int start(struct source *source, const size_t *columns, size_t count)
{
	struct live_source *live = live_of(source);

	live->columns = columns;
	live->num_columns = count;
	return perfcntr_session_start(live->session) ? fail_library() : start_command(live);
}

/* Runs the command again for the next pass. One that failed did not do the same work. */
static bool replay(struct live_source *live)
{
	if (!live->opts.replay || ++live->session_opts.pass == live->source.num_passes)
		return false;
	live->status = command_wait();
	if (live->status || signals_want_end()) {
		note("stopped after pass %u of %u", live->session_opts.pass,
		     live->source.num_passes);
		return false;
	}
	perfcntr_session_free(live->session);
	live->session = NULL;
	if (perfcntr_session_new(live->selection->plan, &live->session_opts, &live->session) ||
	    perfcntr_session_start(live->session))
		return end_with_error(live);
	return !start_command(live);
}

static void copy_samples(const struct live_source *live, struct perfcntr_block *to)
{
	const struct perfcntr_block *from = live->inputs;
	size_t count = from->num_samples;

	for (size_t i = 0; i < live->num_columns; i++) {
		size_t cell = i * to->capacity, first = live->columns[i] * from->capacity;

		if (live->columns[i] < from->num_columns) {
			memcpy(&to->values[cell], &from->values[first], count * sizeof(double));
			memcpy(&to->status[cell], &from->status[first], count);
			continue;
		}
		for (size_t j = 0; j < count; j++)
			to->values[cell + j] = (double)from->duration_ns[j] / NSEC_PER_SEC;
		memset(&to->status[cell], PERFCNTR_OK, count);
	}
	memcpy(to->time_ns, from->time_ns, count * sizeof(*to->time_ns));
	memcpy(to->duration_ns, from->duration_ns, count * sizeof(*to->duration_ns));
	memcpy(to->lost, from->lost, count * sizeof(*to->lost));
	memcpy(to->row, from->row, count * sizeof(*to->row));
	memcpy(to->pass, from->pass, count * sizeof(*to->pass));
	to->num_samples = count;
}

static int read_batch(struct source *source, struct batch *batch)
{
	struct live_source *live = live_of(source);
	const struct selection *selection = live->selection;
	size_t num_inputs = perfcntr_program_num_inputs(perfcntr_plan_program(selection->plan));

	if (!live->inputs && perfcntr_block_new(num_inputs, batch->block->capacity, &live->inputs))
		return end_with_error(live);
	for (;;) {
		int count;

		/* When a command ends has no meaning on a virtual clock. */
		if (signals_want_end() || (command_has_ended() && !selection->info.virtual_clock))
			perfcntr_session_stop(live->session);
		count = perfcntr_session_read(live->session, live->inputs, WAIT_NS);
		if (count > 0) {
			copy_samples(live, batch->block);
			return count;
		}
		if (count < 0 && count != -EINTR && count != -EAGAIN)
			return end_with_error(live);
		if (!count && !replay(live))
			return 0;
	}
}

static int close_source(struct source *source)
{
	struct live_source *live = live_of(source);
	int status = 0, ended;

	perfcntr_session_free(live->session);
	perfcntr_block_free(live->inputs);
	if (live->error)
		status = fail("%s", live->error);
	ended = live->status ? live->status : command_wait();
	free(live->error);
	free(live);
	return ended ? ended : status;
}

static const struct source_ops ops = { .start = start, .read = read_batch, .close = close_source };

void live_source_describe(const struct selection *selection, struct source *source)
{
	source->name = selection->info.path;
	source->columns = selection->columns.items;
	source->num_columns = selection->columns.count;
	source->outputs = selection->outputs;
	source->chip = selection->info.chip;
	source->num_passes = perfcntr_plan_num_passes(selection->plan);
	source->timed = true;
	source->from_device = true;
	source->simulated = selection->info.simulated;
}

int live_source_open(const struct selection *selection, const struct live_opts *opts,
		     struct source **source)
{
	struct live_source *live;
	int err, status = opts->command ? command_check(opts->command) : 0;

	if (status)
		return status;
	live = xcalloc(1, sizeof(*live));
	live->selection = selection;
	live->opts = *opts;
	live->session_opts = (struct perfcntr_session_opts){
		.size = sizeof(live->session_opts),
		.interval_ns = opts->interval_ns,
		.duration_ns = opts->duration_ns,
		.num_rows = opts->count,
		.one_pass = opts->replay,
	};
	live_source_describe(selection, &live->source);
	live->source.ops = &ops;
	live->source.live = opts->interval_ns;
	live->source.replayed = opts->replay;
	live->source.merges_rows = !opts->interval_ns || live->source.num_passes > 1;

	signals_catch();
	err = opts->share ? perfcntr_device_share(selection->device, &live->settings[0]) : 0;
	if (!err)
		err = perfcntr_session_new(selection->plan, &live->session_opts, &live->session);
	if (err) {
		free(live);
		return err == -ERANGE ? fail_usage("%s", perfcntr_last_error()) : fail_library();
	}
	*source = &live->source;
	return 0;
}
