// SPDX-License-Identifier: MIT
/* Part of a file's time line, or all of it in longer rows. Times count from its first row. */
#include "query.h"

static bool is_cut(const struct perfcntr_query_opts *opts)
{
	return opts->from_ns || opts->to_ns;
}

int perfcntr_window_check(struct perfcntr_query *query)
{
	const struct perfcntr_query_opts *opts = &query->opts;
	struct run_shape *shape = &query->shape;
	const char *name = query->source->name;

	/* A replay is one row at any interval. */
	if (shape->replayed)
		query->opts.interval_ns = 0;
	if (!is_cut(opts) && !opts->interval_ns)
		return 0;
	if (!shape->timed)
		return perfcntr_fail(EINVAL, "%s has no time line, so it cannot be cut by time",
				     name);
	if (!can_cut_by_time(shape) ||
	    (opts->interval_ns && (is_marked(shape->kind) || has_program_rows(query))))
		return perfcntr_fail(
			EINVAL, "each row of %s is a whole %s, and cannot be cut by time", name,
			shape->replayed ? "run" : perfcntr_scope_kind_name(shape->kind));
	if (opts->interval_ns && runs_side_by_side(shape->kind) &&
	    opts->by != PERFCNTR_SCOPE_REGION)
		return perfcntr_fail(EINVAL, "longer rows of %s need its threads joined by region",
				     name);
	/* A stretch of a command's run is no longer the same work each time. */
	if (is_cut(opts) && shape->kind == PERFCNTR_SCOPE_COMMAND)
		shape->kind = PERFCNTR_SCOPE_INTERVAL;
	return 0;
}

/* Of the row that starts with sample @i, as CSV and JSON would give it. */
static int find_span(const struct perfcntr_query *query, size_t i, struct row_span *span)
{
	const struct perfcntr_block *samples = query->samples;
	struct perfcntr_source *source = query->source;

	*span = (struct row_span){ samples->time_ns[i], samples->duration_ns[i] };
	while (samples->flags[i] & PERFCNTR_CONTINUED) {
		if (++i == samples->num_samples)
			return source->ops->rest_of_row ? source->ops->rest_of_row(source, span) :
							  0;
		if (samples->row[i] != samples->row[i - 1])
			break;
		span->end_ns = samples->time_ns[i];
		span->duration_ns += samples->duration_ns[i];
	}
	return 0;
}

/*
 * A row is never split, since its samples may be different passes. It goes where its middle is,
 * which a little jitter does not move.
 */
static int place_row(struct perfcntr_query *query, size_t i)
{
	const struct perfcntr_query_opts *opts = &query->opts;
	struct window *window = &query->window;
	uint64_t start_ns, middle_ns, interval;
	struct row_span span;
	int err = find_span(query, i, &span);
	bool too_late;

	if (err)
		return err;
	start_ns = span.end_ns - span.duration_ns;
	/* A program's rows come as they end, so an outer label may have begun before the first row. */
	if (!window->started || (has_program_rows(query) && start_ns < window->origin_ns))
		window->origin_ns = start_ns;
	middle_ns = span.end_ns - span.duration_ns / 2 - window->origin_ns;
	if ((int64_t)middle_ns < 0 || (span.end_ns < window->end_ns && !has_program_rows(query)))
		return perfcntr_fail(
			EINVAL,
			"%s: time runs backwards at row %llu; sort the rows by time, and "
			"split runs that were joined",
			query->source->name, (u64)query->numbers[i]);
	window->end_ns = span.end_ns;
	too_late = opts->to_ns && middle_ns >= opts->to_ns;
	window->started = true;
	window->ordinal = query->samples->row[i];
	window->inside = middle_ns >= opts->from_ns && !too_late;
	/*
	 * An outer label, or another process's frame, may come later and still lie inside. So may
	 * any row of a file that somebody has sorted, which only reading all of it can show.
	 */
	window->ended = too_late && query->source->in_order && !has_program_rows(query);
	if (!window->inside)
		return 0;
	interval = opts->interval_ns ? (middle_ns - opts->from_ns) / opts->interval_ns : 0;
	window->num_rows += !window->num_rows || interval != window->interval;
	window->interval = interval;
	return 0;
}

static void move_sample(struct perfcntr_query *query, size_t to, size_t from)
{
	struct perfcntr_block *samples = query->samples;
	uint8_t flags = samples->flags[from];

	for (size_t at = 0; at < samples->num_columns * samples->capacity;
	     at += samples->capacity) {
		block_copy_cells(samples, at + to, samples, at + from, 1);
		samples->shares[at + to] = samples->shares[at + from];
	}
	perfcntr_block_copy_labels(samples, to, samples, from, 1);
	samples->flags[to] = flags;
	query->numbers[to] = query->numbers[from];
}

int perfcntr_window_apply(struct perfcntr_query *query)
{
	struct perfcntr_block *samples = query->samples;
	struct window *window = &query->window;
	bool has_labels = query->shape.kind == PERFCNTR_SCOPE_LABEL;
	size_t kept = 0;

	if (query->source->device || (!is_cut(&query->opts) && !query->opts.interval_ns)) {
		for (size_t i = 0; has_labels && i < samples->num_samples; i++)
			if (perfcntr_nesting_add(query, i, true))
				return -ENOMEM;
		return 0;
	}
	for (size_t i = 0; i < samples->num_samples && !window->ended; i++) {
		int err = samples->row[i] != window->ordinal ? place_row(query, i) : 0;

		if (err)
			return err;
		if (has_labels && perfcntr_nesting_add(query, i, window->inside))
			return -ENOMEM;
		if (!window->inside)
			continue;
		if (kept != i)
			move_sample(query, kept, i);
		/* Threads stay threads until they are joined, or their times would add up. */
		if (samples->scopes[kept].kind == PERFCNTR_SCOPE_COMMAND)
			samples->scopes[kept].kind = query->shape.kind;
		if (query->opts.interval_ns) {
			query->numbers[kept] = window->num_rows - 1;
			samples->flags[kept] |= PERFCNTR_CONTINUED;
		}
		kept++;
	}
	samples->num_samples = kept;
	return 0;
}

int perfcntr_window_end(const struct perfcntr_query *query)
{
	if (query->window.started && !query->window.num_rows)
		return perfcntr_fail(ERANGE, "%s has no sample between those times",
				     query->source->name);
	return 0;
}
