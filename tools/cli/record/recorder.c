// SPDX-License-Identifier: MIT
/*
 * Reads a source into a ring of batches, which a second thread stores. Whoever measures must not
 * wait for the disk: under frames, the program would wait too, and its frame times would show it.
 */
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "record.h"

#define BATCH_SAMPLES 256
#define RING_BATCHES 32
#define RING_FRAMES 1024 /* they come one to a batch */
#define STATUS_GAP_NS (NSEC_PER_SEC / 10)

struct recorder {
	struct source *source;
	size_t *columns;
	struct batch *ring; /* one with no samples is the last */
	size_t ring_size;
	sem_t filled, vacant;
	atomic_bool failed;

	/* The second thread's, while it runs. */
	struct store store;
	bool terminal;
	uint64_t shown_at_ns;
};

/* The cursor is left at the start, so that other output overwrites the line. */
static void show_status(struct recorder *recorder)
{
	const struct store *store = &recorder->store;
	char samples[NUMBER_MAX];

	if (!recorder->terminal || monotonic_ns() - recorder->shown_at_ns < STATUS_GAP_NS)
		return;
	recorder->shown_at_ns = monotonic_ns();
	fprintf(stderr, "Recording: %.1f s, %s samples, %" PRIu64 " lost\033[K\r",
		(double)store->elapsed_ns / NSEC_PER_SEC,
		format_readable(samples, (double)store->samples), store->lost);
}

/* Not for long: when a program hangs, its last frames are the ones that its author wants. */
static bool wait_for_batch(struct recorder *recorder)
{
	struct timespec until;
	uint64_t ns;

	clock_gettime(CLOCK_REALTIME, &until);
	ns = until.tv_nsec + COMMIT_GAP_NS;
	until.tv_sec += (time_t)(ns / NSEC_PER_SEC);
	until.tv_nsec = (long)(ns % NSEC_PER_SEC);
	return !sem_timedwait(&recorder->filled, &until);
}

static void *store_batches(void *context)
{
	struct recorder *recorder = context;
	size_t next = 0;

	while (!recorder->failed) {
		const struct batch *batch = &recorder->ring[next];

		if (wait_for_batch(recorder)) {
			if (!batch->block->num_samples)
				break;
			recorder->failed = store_add(&recorder->store, batch);
			next = (next + 1) % recorder->ring_size;
			sem_post(&recorder->vacant);
			show_status(recorder);
		}
		if (!recorder->failed)
			recorder->failed = store_commit_if_due(&recorder->store);
	}
	sem_post(&recorder->vacant);
	if (recorder->shown_at_ns)
		fputs("\033[K", stderr);
	return NULL;
}

/* Returns whether the source came to its end. */
static bool read_batches(struct recorder *recorder)
{
	struct source *source = recorder->source;
	int count = 1;

	for (size_t next = 0; count > 0; next = (next + 1) % recorder->ring_size) {
		while (sem_wait(&recorder->vacant))
			continue;
		if (recorder->failed)
			break;
		count = source->ops->read(source, &recorder->ring[next]);
		if (count <= 0)
			recorder->ring[next].block->num_samples = 0;
		sem_post(&recorder->filled);
	}
	return !count;
}

/* Signals are for the first thread, whose waits they cut short. */
static int start_thread(struct recorder *recorder, pthread_t *thread)
{
	sigset_t all, mask;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &mask);
	err = pthread_create(thread, NULL, store_batches, recorder);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return err ? fail("cannot start a thread: %s", strerror(err)) : 0;
}

static int record_all(struct recorder *recorder)
{
	struct store *store = &recorder->store;
	char samples[NUMBER_MAX];
	pthread_t thread;
	bool complete;

	if (start_thread(recorder, &thread))
		return EXIT_FAILURE;
	complete = read_batches(recorder);
	pthread_join(thread, NULL);
	if (recorder->failed)
		return EXIT_FAILURE;
	if (!store->samples)
		return complete ? fail("nothing was measured, so nothing was recorded") :
				  EXIT_FAILURE;
	if (store_end(store, complete))
		return EXIT_FAILURE;
	note("recorded %s samples over %.3f s to %s, %" PRIu64 " lost%s",
	     format_readable(samples, (double)store->samples),
	     (double)store->elapsed_ns / NSEC_PER_SEC, store->name, store->lost,
	     recorder->source->simulated ? " (simulated)" : "");
	return complete ? 0 : EXIT_FAILURE;
}

static int start(struct recorder *recorder)
{
	struct source *source = recorder->source;

	for (size_t i = 0; i < recorder->ring_size; i++)
		if (batch_alloc(&recorder->ring[i], source->num_columns,
				source->frames ? 1 : BATCH_SAMPLES, source->frames))
			return EXIT_FAILURE;
	for (size_t i = 0; i < source->num_columns; i++)
		recorder->columns[i] = i;
	return source->ops->start(source, recorder->columns, source->num_columns);
}

int recording_write(struct source *source, const struct perfcntr_catalog *catalog,
		    const struct strings *outputs, const struct options *options)
{
	struct recorder recorder = {
		.source = source,
		.ring_size = source->frames ? RING_FRAMES : RING_BATCHES,
		.terminal = isatty(STDERR_FILENO),
	};
	int status, closed;

	if (!options->output || !strcmp(options->output, "-"))
		return fail_usage("a recording needs a file: give -o FILE");
	recorder.columns = xcalloc(source->num_columns, sizeof(*recorder.columns));
	recorder.ring = xcalloc(recorder.ring_size, sizeof(*recorder.ring));
	sem_init(&recorder.filled, 0, 0);
	sem_init(&recorder.vacant, 0, recorder.ring_size);

	status = store_create(&recorder.store, source, catalog, outputs, options);
	if (!status)
		status = start(&recorder);
	if (!status)
		status = record_all(&recorder);
	closed = store_close(&recorder.store);

	for (size_t i = 0; i < recorder.ring_size; i++)
		batch_release(&recorder.ring[i]);
	free(recorder.ring);
	free(recorder.columns);
	return status ? status : closed;
}
