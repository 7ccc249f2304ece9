// SPDX-License-Identifier: MIT
#include "batches.h"
#include "io/threads.h"

/* A batch is worth waking a thread for, and its text still fits in that thread's cache. */
#define BATCH_VALUES 8192
#define BATCH_NAME_BYTES (256 << 10)
#define LABEL_VALUES 4 /* what a row's number, times and scope count for */

struct batch {
	struct perfcntr_block *rows;
	size_t name_bytes;
	struct buffer text, scratch;
};

struct batches {
	struct pool pool;
	const struct writer *writer;
	struct batch ring[POOL_MAX_JOBS];
};

static void format_batch(struct pool *pool, size_t job)
{
	struct batches *batches = container_of(pool, struct batches, pool);
	const struct writer *writer = batches->writer;
	/* A copy, since its neighbours in the ring share cache lines with it. */
	struct batch batch = batches->ring[job];
	struct line line = { .out = &batch.text, .scratch = &batch.scratch, .rows = batch.rows };

	for (; line.index < batch.rows->num_samples; line.index++)
		writer->format->put_line(writer, &line);
	batches->ring[job] = batch;
}

int batches_new(const struct writer *writer, struct batches **batches)
{
	size_t width = num_metrics(writer), capacity = BATCH_VALUES / (width + LABEL_VALUES) + 1;
	struct batches *made = perfcntr_alloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	made->writer = writer;
	pool_start(&made->pool, format_batch);
	for (size_t i = 0; i < made->pool.num_jobs; i++) {
		if (perfcntr_block_new(width, capacity, &made->ring[i].rows)) {
			batches_free(made);
			return -ENOMEM;
		}
	}
	*batches = made;
	return 0;
}

static int send_oldest(struct batches *batches)
{
	struct batch *batch = &batches->ring[pool_collect(&batches->pool)];

	batch->rows->num_samples = batch->name_bytes = 0;
	return output_send(batches->writer->output, &batch->text);
}

/* Leaves the next batch free to be filled. */
static int queue(struct batches *batches)
{
	pool_queue(&batches->pool);
	return pool_is_full(&batches->pool) ? send_oldest(batches) : 0;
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

	perfcntr_block_copy(copy, place, rows, first, most, NULL);
	for (; count < most && batch->name_bytes < BATCH_NAME_BYTES; count++) {
		const struct perfcntr_scope *scope = &rows->scopes[first + count];

		if (!*scope->name && !*scope->parent) {
			copy->scopes[place + count].name = copy->scopes[place + count].parent = "";
			continue;
		}
		if (perfcntr_block_set_scope(copy, place + count, scope))
			return -ENOMEM;
		batch->name_bytes += strlen(scope->name) + strlen(scope->parent);
	}
	copy->num_samples += count;
	return (int)count;
}

int batches_add(struct batches *batches, const struct perfcntr_block *rows)
{
	int err = 0;

	for (size_t first = 0; !err && first < rows->num_samples;) {
		struct batch *batch = &batches->ring[batches->pool.next];
		int count = fill(batch, rows, first);

		if (count < 0)
			return count;
		first += count;
		if (is_full(batch))
			err = queue(batches);
	}
	return err;
}

int batches_flush(struct batches *batches)
{
	int err = queue(batches);

	while (!err && batches->pool.num_pending)
		err = send_oldest(batches);
	return err;
}

void batches_free(struct batches *batches)
{
	if (!batches)
		return;
	pool_stop(&batches->pool);
	for (size_t i = 0; i < batches->pool.num_jobs; i++) {
		perfcntr_block_free(batches->ring[i].rows);
		free(batches->ring[i].text.at);
		free(batches->ring[i].scratch.at);
	}
	free(batches);
}
