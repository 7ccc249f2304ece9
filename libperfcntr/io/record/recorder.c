// SPDX-License-Identifier: MIT
/*
 * A sink that hands samples to a second thread, which stores them. Whoever measures must not wait
 * for the disk: between frames, the program would wait too, and its frame times would show it.
 */
#include <inttypes.h>
#include <time.h>

#include "io/threads.h"
#include "record.h"

/* How many samples may wait for the disk, unless they would hold more values than this. */
#define MOST_WAITING 8192
#define MOST_WAITING_CELLS (1 << 20)

struct recorder {
	struct sink sink;
	struct perfcntr_output *output;
	struct strings columns; /* the program's inputs less the rows, and the time */
	pthread_t thread;
	bool running;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct perfcntr_block *waiting;
	bool ending;
	int error;
	char message[1024];

	/* The second thread's, while it runs. */
	struct perfcntr_block *storing;
	struct store store;
};

static struct recorder *recorder_of(struct sink *sink)
{
	return container_of(sink, struct recorder, sink);
}

/*
 * Takes the samples that wait, and returns whether more may come. It does not wait long: when a
 * program hangs, its last frames are the ones that its author wants.
 */
static bool take_waiting(struct recorder *recorder)
{
	struct perfcntr_block *empty = recorder->storing;
	struct timespec until;
	uint64_t ns;
	bool more;

	clock_gettime(CLOCK_MONOTONIC, &until);
	ns = until.tv_nsec + COMMIT_GAP_NS / 2;
	until.tv_sec += (time_t)(ns / NSEC_PER_SEC);
	until.tv_nsec = (long)(ns % NSEC_PER_SEC);
	empty->num_samples = 0;

	pthread_mutex_lock(&recorder->lock);
	if (!recorder->waiting->num_samples && !recorder->ending)
		pthread_cond_timedwait(&recorder->changed, &recorder->lock, &until);
	recorder->storing = recorder->waiting;
	recorder->waiting = empty;
	more = !recorder->ending;
	pthread_cond_broadcast(&recorder->changed);
	pthread_mutex_unlock(&recorder->lock);
	return more;
}

static void *store_samples(void *context)
{
	struct recorder *recorder = context;
	bool more = true;
	int err = 0;

	output_take_rights(recorder->output);
	while (more && !err) {
		more = take_waiting(recorder);
		err = store_add(&recorder->store, recorder->storing);
		if (!err)
			err = store_commit_if_due(&recorder->store);
	}
	pthread_mutex_lock(&recorder->lock);
	recorder->error = err;
	snprintf(recorder->message, sizeof(recorder->message), "%s", perfcntr_last_error());
	pthread_cond_broadcast(&recorder->changed);
	pthread_mutex_unlock(&recorder->lock);
	return NULL;
}

static int outcome(const struct recorder *recorder)
{
	return recorder->error ? perfcntr_fail(-recorder->error, "%s", recorder->message) : 0;
}

static int start_thread(struct recorder *recorder)
{
	int err = thread_start(&recorder->thread, store_samples, recorder);

	recorder->running = !err;
	return err ? perfcntr_fail(err, "cannot start a thread: %s", strerror(err)) : 0;
}

static int stop_thread(struct recorder *recorder)
{
	if (!recorder->running)
		return 0;
	pthread_mutex_lock(&recorder->lock);
	recorder->ending = true;
	pthread_cond_broadcast(&recorder->changed);
	pthread_mutex_unlock(&recorder->lock);
	pthread_join(recorder->thread, NULL);
	recorder->running = false;
	return outcome(recorder);
}

static size_t num_recorded_inputs(const struct perfcntr_program *program)
{
	return program->num_inputs - (program->rows_input != NO_INPUT);
}

static int recorder_begin(struct sink *sink)
{
	const struct perfcntr_program *program = sink->query->program;
	struct recorder *recorder = recorder_of(sink);
	struct strings *columns = &recorder->columns;
	struct rights before;
	size_t capacity;
	int err = 0;

	for (size_t i = 0; !err && i < num_recorded_inputs(program); i++)
		err = vector_push(columns, program->input_names[i]);
	if (err || (program->time_input == NO_INPUT && vector_push(columns, PERFCNTR_TIME)))
		return -ENOMEM;
	capacity = min(MOST_WAITING_CELLS / max(columns->count, 1), MOST_WAITING);
	capacity = max(capacity, sink->query->samples->capacity);
	if (perfcntr_block_new(columns->count, capacity, &recorder->waiting) ||
	    perfcntr_block_new(columns->count, capacity, &recorder->storing))
		return -ENOMEM;

	before = output_take_rights(recorder->output);
	err = store_create(&recorder->store, sink->query, columns, recorder->output);
	output_return_rights(recorder->output, before);
	return err ? err : start_thread(recorder);
}

static int append(struct perfcntr_block *to, const struct perfcntr_block *from, size_t num_inputs)
{
	size_t first = to->num_samples, count = from->num_samples;

	perfcntr_block_copy_labels(to, first, from, 0, count);
	for (size_t i = 0; i < count; i++)
		if (perfcntr_block_set_scope(to, first + i, &from->scopes[i]))
			return -ENOMEM;
	for (size_t c = 0; c < num_inputs; c++)
		block_copy_cells(to, c * to->capacity + first, from, c * from->capacity, count);
	if (to->num_columns > num_inputs)
		perfcntr_block_fill_time(to, num_inputs, first, count);
	to->num_samples += count;
	return 0;
}

static int recorder_samples(struct sink *sink, const struct perfcntr_block *samples)
{
	struct recorder *recorder = recorder_of(sink);
	int err;

	pthread_mutex_lock(&recorder->lock);
	while (!recorder->error &&
	       recorder->waiting->num_samples + samples->num_samples > recorder->waiting->capacity)
		pthread_cond_wait(&recorder->changed, &recorder->lock);
	err = outcome(recorder);
	if (!err)
		err = append(recorder->waiting, samples, num_recorded_inputs(sink->query->program));
	pthread_cond_broadcast(&recorder->changed);
	pthread_mutex_unlock(&recorder->lock);
	return err;
}

static int finish(struct recorder *recorder)
{
	struct store *store = &recorder->store;
	char samples[NUMBER_MAX];
	int err;

	if (!recorder->output->kept)
		return perfcntr_fail(ENODATA, "nothing was measured, so nothing was recorded");
	err = store_end(store, !recorder->sink.query->shape.cut_short);
	if (err)
		return err;
	perfcntr_note("recorded %s sample%s over %.3f s to %s, %" PRIu64 " lost%s",
		      perfcntr_number_text(samples, (double)store->samples),
		      store->samples == 1 ? "" : "s", (double)store->elapsed_ns / NSEC_PER_SEC,
		      recorder->output->name, store->lost,
		      recorder->sink.query->source->simulated ? " (simulated)" : "");
	return store_close(store);
}

static int recorder_end(struct sink *sink)
{
	struct recorder *recorder = recorder_of(sink);
	int err = stop_thread(recorder);
	struct rights before = output_take_rights(recorder->output);

	if (!err)
		err = finish(recorder);
	output_return_rights(recorder->output, before);
	return err;
}

/* Even after a failure, what was measured is left as one plain file if that can be done. */
static void recorder_free(struct sink *sink)
{
	struct recorder *recorder = recorder_of(sink);
	struct rights before;

	stop_thread(recorder);
	before = output_take_rights(recorder->output);
	if (store_close(&recorder->store))
		perfcntr_note("%s", perfcntr_last_error());
	output_return_rights(recorder->output, before);
	perfcntr_block_free(recorder->waiting);
	perfcntr_block_free(recorder->storing);
	pthread_cond_destroy(&recorder->changed);
	pthread_mutex_destroy(&recorder->lock);
	free(recorder->columns.at);
	free(recorder);
}

int recording_add(struct perfcntr_query *query, struct perfcntr_output *output)
{
	static const struct sink_ops ops = {
		.begin = recorder_begin,
		.samples = recorder_samples,
		.end = recorder_end,
		.free = recorder_free,
	};
	const struct perfcntr_source *source = query->source;
	struct recorder *recorder;
	pthread_condattr_t attributes;

	if (!output->path)
		return perfcntr_fail(EMEDIUMTYPE, "a recording needs a file");
	if (!source->device && (!is_recording(source) || query->opts.interval_ns))
		return perfcntr_fail(EMEDIUMTYPE,
				     "a recording holds a device's samples as they were "
				     "measured, so it is made from a device or from another, "
				     "with no new interval");
	recorder = perfcntr_alloc(1, sizeof(*recorder));
	if (!recorder)
		return -ENOMEM;
	recorder->sink.ops = &ops;
	recorder->output = output;
	pthread_mutex_init(&recorder->lock, NULL);
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&recorder->changed, &attributes);
	pthread_condattr_destroy(&attributes);
	return perfcntr_query_add_sink(query, &recorder->sink);
}
