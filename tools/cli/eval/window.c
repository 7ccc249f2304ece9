// SPDX-License-Identifier: MIT
#include "window.h"

struct window {
	struct source source;
	struct source *inner;
	struct window_opts opts;
	bool started, ended;
	uint64_t origin_ns;
	uint64_t inner_row; /* of the last sample */
	bool inside; /* that row is in the window */
	uint64_t interval; /* which one the last row kept fell in */
	uint64_t num_rows;
};

static int window_define(struct source *source, struct perfcntr_catalog *catalog)
{
	struct source *inner = ((struct window *)source)->inner;

	return inner->ops->define ? inner->ops->define(inner, catalog) : 0;
}

static int window_start(struct source *source, const size_t *columns, size_t count)
{
	struct source *inner = ((struct window *)source)->inner;

	return inner->ops->start(inner, columns, count);
}

/*
 * A row is never split, since its parts may be different passes. It goes where the middle of its
 * first sample is, which a little jitter does not move.
 */
static int place_row(struct window *window, const struct perfcntr_block *block, size_t i)
{
	const struct window_opts *opts = &window->opts;
	uint64_t middle_ns = block->time_ns[i] - block->duration_ns[i] / 2, interval;

	if (!window->started)
		window->origin_ns = block->time_ns[i] - block->duration_ns[i];
	middle_ns -= window->origin_ns;
	if ((int64_t)middle_ns < 0)
		return fail("%s: time runs backwards at row %llu", window->source.name,
			    (unsigned long long)block->row[i]);
	window->started = true;
	window->inner_row = block->row[i];
	window->ended = middle_ns >= opts->to_ns;
	window->inside = middle_ns >= opts->from_ns && !window->ended;
	if (!window->inside)
		return 0;
	interval = opts->interval_ns ? (middle_ns - opts->from_ns) / opts->interval_ns : 0;
	window->num_rows += !window->num_rows || interval != window->interval;
	window->interval = interval;
	return 0;
}

static void move_sample(struct batch *batch, size_t to, size_t from)
{
	struct perfcntr_block *block = batch->block;

	for (size_t at = 0; at < block->num_columns * block->capacity; at += block->capacity) {
		block->values[at + to] = block->values[at + from];
		block->status[at + to] = block->status[at + from];
	}
	block->time_ns[to] = block->time_ns[from];
	block->duration_ns[to] = block->duration_ns[from];
	block->lost[to] = block->lost[from];
	block->row[to] = block->row[from];
	block->pass[to] = block->pass[from];
	batch->scopes[to] = batch->scopes[from];
	if (batch->drained)
		batch->drained[to] = batch->drained[from];
}

static int keep_inside(struct window *window, struct batch *batch, int count)
{
	struct perfcntr_block *block = batch->block;
	int kept = 0;

	for (int i = 0; i < count && !window->ended; i++) {
		if ((!window->started || block->row[i] != window->inner_row) &&
		    place_row(window, block, i))
			return -1;
		if (!window->inside)
			continue;
		if (kept != i)
			move_sample(batch, kept, i);
		if (window->opts.interval_ns)
			block->row[kept] = window->num_rows - 1;
		kept++;
	}
	block->num_samples = kept;
	batch->ends_row = false;
	return kept;
}

static int window_read(struct source *source, struct batch *batch)
{
	struct window *window = (struct window *)source;
	int count = 0;

	while (!count && !window->ended) {
		count = window->inner->ops->read(window->inner, batch);
		if (count > 0)
			count = keep_inside(window, batch, count);
		else
			window->ended = true;
	}
	if (count || window->num_rows || !window->started)
		return count;
	note("%s has no sample between --from and --to", source->name);
	return -1;
}

static double window_progress(const struct source *source)
{
	const struct source *inner = ((const struct window *)source)->inner;

	return inner->ops->progress ? inner->ops->progress(inner) : 0;
}

static int window_close(struct source *source)
{
	struct source *inner = ((struct window *)source)->inner;

	free(source);
	return inner->ops->close(inner);
}

int window_open(const struct window_opts *opts, struct source **source)
{
	static const struct source_ops ops = {
		.define = window_define,
		.start = window_start,
		.read = window_read,
		.progress = window_progress,
		.close = window_close,
	};
	struct source *inner = *source;
	struct window *window;

	if (!inner->timed)
		return fail("%s has no time line, which --from, --to and --interval need",
			    inner->name);
	if (inner->replayed || (opts->interval_ns && inner->frames))
		return fail("the rows of %s are whole %s, and cannot be cut by time", inner->name,
			    inner->frames ? "frames" : "runs");
	window = xcalloc(1, sizeof(*window));
	*window = (struct window){ .source = *inner, .inner = inner, .opts = *opts };
	window->source.ops = &ops;
	window->source.merges_rows |= opts->interval_ns != 0;
	*source = &window->source;
	return 0;
}
