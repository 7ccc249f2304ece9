// SPDX-License-Identifier: MIT
#include <sched.h>

#include "io/thread.h"
#include "workers.h"

/* More would only wait for the one thread that reads the input and writes the output. */
#define MAX_THREADS 3
#define BATCHES_PER_THREAD 3

/* A batch is worth waking a thread for, and its text still fits in that thread's cache. */
#define BATCH_VALUES 8192
#define BATCH_NAME_BYTES (256 << 10)
#define LABEL_VALUES 4 /* what a row's number, times and scope count for */

struct batch {
	struct perfcntr_block *rows;
	size_t name_bytes;
	struct buffer text, scratch;
	bool done;
} __attribute__((aligned(CACHE_LINE)));

/* Batches go round the ring: filled and queued, taken by any thread, and sent. */
struct workers {
	struct batch ring[BATCHES_PER_THREAD * (MAX_THREADS + 1)];
	size_t ring_size;
	const struct writer *writer;
	pthread_t threads[MAX_THREADS];
	size_t num_threads;
	uint64_t num_sent;

	pthread_mutex_t lock; /* of what follows, and of each batch's @done */
	pthread_cond_t queued, finished;
	uint64_t num_queued, num_taken;
	bool ending;
};

static struct batch *batch_at(struct workers *workers, uint64_t number)
{
	return &workers->ring[number % workers->ring_size];
}

/* Formats the next batch, or waits for @event if there is none. Both drop the lock meanwhile. */
static void work_or_wait(struct workers *workers, pthread_cond_t *event)
{
	const struct writer *writer = workers->writer;
	struct batch *batch;

	if (workers->num_taken == workers->num_queued) {
		pthread_cond_wait(event, &workers->lock);
		return;
	}
	batch = batch_at(workers, workers->num_taken++);
	pthread_mutex_unlock(&workers->lock);
	for (size_t i = 0; i < batch->rows->num_samples; i++)
		writer->format->put_line(writer, &(struct line){ .out = &batch->text,
								 .scratch = &batch->scratch,
								 .rows = batch->rows,
								 .index = i });
	pthread_mutex_lock(&workers->lock);
	batch->done = true;
	pthread_cond_signal(&workers->finished);
}

static void *work(void *data)
{
	struct workers *workers = data;

	pthread_mutex_lock(&workers->lock);
	while (!workers->ending)
		work_or_wait(workers, &workers->queued);
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

static size_t spare_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? 0 : CPU_COUNT(&cpus) - 1;
}

int workers_start(const struct writer *writer, struct workers **workers)
{
	size_t num_threads = min(spare_cpus(), MAX_THREADS), width = num_metrics(writer);
	struct workers *made = aligned_alloc(CACHE_LINE, sizeof(*made));

	if (!made)
		return perfcntr_no_memory();
	*made = (struct workers){
		.ring_size = BATCHES_PER_THREAD * (num_threads + 1),
		.writer = writer,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.queued = PTHREAD_COND_INITIALIZER,
		.finished = PTHREAD_COND_INITIALIZER,
	};
	for (size_t i = 0; i < made->ring_size; i++) {
		if (perfcntr_block_new(width, BATCH_VALUES / (width + LABEL_VALUES) + 1,
				       &made->ring[i].rows)) {
			workers_free(made);
			return -ENOMEM;
		}
	}
	while (made->num_threads < num_threads &&
	       !thread_start(&made->threads[made->num_threads], work, made))
		made->num_threads++;
	*workers = made;
	return 0;
}

static int send_oldest(struct workers *workers)
{
	struct batch *batch = batch_at(workers, workers->num_sent++);

	pthread_mutex_lock(&workers->lock);
	while (!batch->done)
		work_or_wait(workers, &workers->finished);
	batch->done = false;
	pthread_mutex_unlock(&workers->lock);
	batch->rows->num_samples = batch->name_bytes = 0;
	return output_send(workers->writer->output, &batch->text);
}

/* Leaves the next batch free to be filled. */
static int queue(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	workers->num_queued++;
	pthread_mutex_unlock(&workers->lock);
	pthread_cond_signal(&workers->queued);
	return workers->num_queued - workers->num_sent < workers->ring_size ? 0 :
									      send_oldest(workers);
}

static bool is_full(const struct batch *batch)
{
	return batch->rows->num_samples == batch->rows->capacity ||
	       batch->name_bytes >= BATCH_NAME_BYTES;
}

/* Copies rows from @first on, until the batch is full. Returns how many. */
static int fill(struct batch *batch, const struct perfcntr_block *rows, size_t first)
{
	struct perfcntr_block *copy = batch->rows;
	size_t place = copy->num_samples;
	size_t most = min(rows->num_samples - first, copy->capacity - place), count = 0;
	uint8_t flags = 0;

	perfcntr_block_copy_labels(copy, place, rows, first, most);
	for (; count < most && batch->name_bytes < BATCH_NAME_BYTES; count++) {
		const struct perfcntr_scope *scope = &rows->scopes[first + count];

		flags |= copy->flags[place + count] = rows->flags[first + count];
		if (!*scope->name && !*scope->parent) {
			copy->scopes[place + count].name = copy->scopes[place + count].parent = "";
			continue;
		}
		if (perfcntr_block_set_scope(copy, place + count, scope))
			return -ENOMEM;
		batch->name_bytes += strlen(scope->name) + strlen(scope->parent);
	}
	for (size_t m = 0; m < copy->num_columns; m++) {
		size_t to = m * copy->capacity + place, from = m * rows->capacity + first;

		block_copy_cells(copy, to, rows, from, count);
		if (flags & PERFCNTR_HAS_SHARES)
			memcpy(&copy->shares[to], &rows->shares[from],
			       count * sizeof(*rows->shares));
	}
	copy->num_samples += count;
	return (int)count;
}

int workers_add(struct workers *workers, const struct perfcntr_block *rows)
{
	int err = 0;

	for (size_t first = 0; !err && first < rows->num_samples;) {
		struct batch *batch = batch_at(workers, workers->num_queued);
		int count = fill(batch, rows, first);

		if (count < 0)
			return count;
		first += count;
		if (is_full(batch))
			err = queue(workers);
	}
	return err;
}

int workers_flush(struct workers *workers)
{
	int err = queue(workers);

	while (!err && workers->num_sent < workers->num_queued)
		err = send_oldest(workers);
	return err;
}

void workers_free(struct workers *workers)
{
	if (!workers)
		return;
	pthread_mutex_lock(&workers->lock);
	workers->ending = true;
	pthread_mutex_unlock(&workers->lock);
	pthread_cond_broadcast(&workers->queued);
	for (size_t i = 0; i < workers->num_threads; i++)
		pthread_join(workers->threads[i], NULL);
	for (size_t i = 0; i < workers->ring_size; i++) {
		perfcntr_block_free(workers->ring[i].rows);
		free(workers->ring[i].text.at);
		free(workers->ring[i].scratch.at);
	}
	free(workers);
}
