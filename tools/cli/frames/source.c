// SPDX-License-Identifier: MIT
/* A sample for each frame. Passes change only while the program stands still between two. */
#include <errno.h>
#include <math.h>

#include "frames.h"

#define VIRTUAL_FRAME_NS (NSEC_PER_SEC / 60)
#define NOT_IN_PASS SIZE_MAX

struct frames {
	struct source source;
	const struct selection *selection;
	struct frames_opts opts;
	struct program program;
	const size_t *columns;
	size_t num_columns;

	unsigned int pass;
	struct perfcntr_counters *counters; /* NULL if the pass has none, or they were taken */
	const char **names;
	size_t *places; /* of each of the source's columns among the counters */
	struct perfcntr_reading *before, *after;
	uint64_t began_ns, ended_ns;

	uint64_t count, duration_ns;
	char *error;
	int status;
};

static struct frames *frames_of(struct source *source)
{
	return (struct frames *)source;
}

static int reserve_pass(struct frames *frames)
{
	const struct selection *selection = frames->selection;
	size_t count = perfcntr_plan_num_counters(selection->plan, frames->pass);

	perfcntr_counters_free(frames->counters);
	frames->counters = NULL;
	for (size_t i = 0; i < selection->columns.count; i++)
		frames->places[i] = NOT_IN_PASS;
	for (size_t i = 0; i < count; i++) {
		struct perfcntr_planned_counter info = { .size = sizeof(info) };

		perfcntr_plan_describe_counter(selection->plan, frames->pass, i, &info);
		frames->names[i] = info.name;
		frames->places[info.input] = i;
	}
	if (!count)
		return 0;
	return perfcntr_counters_new(selection->device, frames->names, count, &frames->counters);
}

static int take_reading(struct frames *frames, struct perfcntr_reading *readings, uint64_t *time_ns)
{
	if (frames->counters)
		return perfcntr_counters_read(frames->counters, readings, time_ns);
	*time_ns = perfcntr_device_now(frames->selection->device);
	return 0;
}

static enum perfcntr_status column_value(const struct frames *frames, size_t column, double *value)
{
	size_t place = frames->places[column];
	enum perfcntr_status status;
	uint64_t count = 0;

	if (!strcmp(frames->source.columns[column], PERFCNTR_TIME)) {
		*value = (double)(frames->ended_ns - frames->began_ns) / NSEC_PER_SEC;
		return PERFCNTR_OK;
	}
	if (place == NOT_IN_PASS)
		status = PERFCNTR_MISSING_INPUT;
	else if (!frames->counters)
		status = PERFCNTR_LOST;
	else
		status = perfcntr_reading_delta(&frames->before[place], &frames->after[place],
						&count);
	*value = status ? NAN : (double)count;
	return status;
}

static int end_frame(struct frames *frames, struct batch *batch, bool drained)
{
	struct perfcntr_block *block = batch->block;
	int err;

	if (frames->selection->info.virtual_clock)
		perfcntr_device_sleep_until(frames->selection->device,
					    frames->began_ns + VIRTUAL_FRAME_NS);
	err = take_reading(frames, frames->after, &frames->ended_ns);
	if (err)
		return err;
	for (size_t i = 0; i < frames->num_columns; i++)
		block->status[i * block->capacity] = column_value(
			frames, frames->columns[i], &block->values[i * block->capacity]);
	block->time_ns[0] = frames->ended_ns;
	block->duration_ns[0] = frames->ended_ns - frames->began_ns;
	block->lost[0] = 0;
	block->row[0] = frames->count;
	block->pass[0] = frames->pass;
	batch->scopes[0] = "frame";
	batch->drained[0] = drained;
	return 0;
}

static int begin_next_frame(struct frames *frames)
{
	struct perfcntr_reading *last = frames->after;
	int err;

	/* With one pass, a frame begins with the very reading that ended the one before. */
	if (frames->source.num_passes == 1) {
		frames->after = frames->before;
		frames->before = last;
		frames->began_ns = frames->ended_ns;
		return 0;
	}
	frames->pass = (frames->pass + 1) % frames->source.num_passes;
	err = reserve_pass(frames);
	return err && err != -EBUSY ? err : take_reading(frames, frames->before, &frames->began_ns);
}

static bool has_enough(const struct frames *frames)
{
	return (frames->opts.count && frames->count >= frames->opts.count) ||
	       (frames->opts.duration_ns && frames->duration_ns >= frames->opts.duration_ns);
}

/* Serves the program while it stands still. Returns whether the batch now holds a frame. */
static bool answer(struct frames *frames, struct batch *batch, enum program_event event)
{
	bool has_frame = false;
	int err;

	if (event == PROGRAM_CONNECTED) {
		err = take_reading(frames, frames->before, &frames->began_ns);
	} else {
		has_frame = !end_frame(frames, batch, event == PROGRAM_DRAINED_FRAME);
		err = !has_frame || begin_next_frame(frames);
	}
	if (err)
		frames->error = xstrdup(perfcntr_last_error());
	/* If it went on without us, the reading may hold later frames too. */
	return program_resume(&frames->program, frames->opts.drain) && has_frame;
}

static int read_frame(struct source *source, struct batch *batch)
{
	struct frames *frames = frames_of(source);

	while (!frames->error && !has_enough(frames)) {
		enum program_event event = program_wait(&frames->program);

		if (event == PROGRAM_ENDED)
			break;
		if (event == PROGRAM_QUIET) {
			/* Keeps the GPU awake through a slow frame. */
			perfcntr_device_sleep_until(frames->selection->device, 0);
		} else if (answer(frames, batch, event)) {
			frames->count++;
			frames->duration_ns += batch->block->duration_ns[0];
			batch->block->num_samples = 1;
			return 1;
		}
	}
	return 0;
}

static int start(struct source *source, const size_t *columns, size_t count)
{
	struct frames *frames = frames_of(source);

	frames->columns = columns;
	frames->num_columns = count;
	frames->status = command_start(frames->opts.command,
				       (const char *const *)frames->program.settings, NULL);
	return frames->status;
}

static int close_source(struct source *source)
{
	struct frames *frames = frames_of(source);
	int status = frames->error ? fail("%s", frames->error) : 0, ended;

	program_free(&frames->program);
	perfcntr_counters_free(frames->counters);
	if (frames->columns && !frames->count && !frames->status && !status)
		note("%s presented no frame through Vulkan", frames->opts.command[0]);
	ended = frames->status ? frames->status : command_wait();
	free(frames->names);
	free(frames->places);
	free(frames->before);
	free(frames->after);
	free(frames->error);
	free(frames);
	return ended ? ended : status;
}

static const struct source_ops ops = { .start = start, .read = read_frame, .close = close_source };

int frames_source_open(const struct selection *selection, const struct frames_opts *opts,
		       struct source **source)
{
	size_t width = selection->columns.count;
	const char *shared = NULL;
	struct frames *frames;
	int status;

	if (opts->share && perfcntr_device_share(selection->device, &shared))
		return fail_library();
	frames = xcalloc(1, sizeof(*frames));
	frames->selection = selection;
	frames->opts = *opts;
	frames->names = xcalloc(width, sizeof(*frames->names));
	frames->places = xcalloc(width, sizeof(*frames->places));
	frames->before = xcalloc(width, sizeof(*frames->before));
	frames->after = xcalloc(width, sizeof(*frames->after));
	live_source_describe(selection, &frames->source);
	frames->source.ops = &ops;
	frames->source.live = true;
	frames->source.frames = true;

	status = program_prepare(&frames->program, shared);
	if (!status && reserve_pass(frames))
		status = fail_library();
	if (status)
		close_source(&frames->source);
	else
		*source = &frames->source;
	return status;
}
