// SPDX-License-Identifier: MIT
/* Running a query: samples are read, made into rows, and given to the sinks and the caller. */
#include <sys/timerfd.h>
#include <time.h>

#include "query.h"

/* No wait for a device is longer, so that a recording is never far behind. */
#define LONGEST_WAIT_NS (NSEC_PER_SEC / 4)

void perfcntr_query_wake(struct perfcntr_query *query)
{
	uint64_t wait_ns = 0;
	struct itimerspec timer = { 0 };

	if (query->timer < 0)
		return;
	if (query->source->device && query->started && !query->finished &&
	    query->next_row == query->rows->num_samples)
		wait_ns = perfcntr_device_feed_wait(query);
	/* A timer of 0 would never fire. */
	timer.it_value.tv_nsec = (long)max(wait_ns, 1);
	timerfd_settime(query->timer, 0, &timer, NULL);
}

int perfcntr_query_fd(struct perfcntr_query *query)
{
	if (query->timer < 0)
		query->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (query->timer < 0)
		return perfcntr_fail_errno("cannot make a timer");
	perfcntr_query_wake(query);
	return query->timer;
}

/* The message is kept, since rows may be delivered before it. */
static int finish(struct perfcntr_query *query, int err)
{
	const char *message = err ? arena_string(&query->arena, perfcntr_last_error()) : NULL;

	query->finished = true;
	query->error = err;
	query->message = message ? message : "out of memory";
	query->hint = perfcntr_last_hint();
	perfcntr_device_feed_release(query);
	return err;
}

static int outcome(const struct perfcntr_query *query)
{
	return query->error ? perfcntr_fail_hint(-query->error, query->hint, "%s", query->message) :
			      0;
}

static size_t num_columns_read(const struct perfcntr_query *query)
{
	return query->program->num_inputs + query->extra_columns.count;
}

/* The offer's column that a file's samples hold at @place. */
static size_t column_at(const struct perfcntr_query *query, size_t place)
{
	const struct perfcntr_program *program = query->program;

	return place < program->num_inputs ? program->input_columns[place] :
					     query->extra_columns.at[place - program->num_inputs];
}

int perfcntr_query_read_column(struct perfcntr_query *query, size_t column, size_t *place)
{
	if (query->started)
		return perfcntr_fail(EBUSY, "the query has started");
	for (*place = 0; *place < num_columns_read(query); ++*place)
		if (column_at(query, *place) == column)
			return 0;
	return vector_push(&query->extra_columns, column);
}

static int make_room_for_extra_columns(struct perfcntr_query *query)
{
	size_t capacity = query->samples->capacity;

	if (!query->extra_columns.count)
		return 0;
	perfcntr_block_free(query->samples);
	query->samples = NULL;
	return perfcntr_block_new(num_columns_read(query), capacity, &query->samples);
}

static int start_file(struct perfcntr_query *query)
{
	struct perfcntr_source *source = query->source;
	size_t *columns, count = 0;

	if (source->started)
		return perfcntr_fail(EBUSY, "%s has been read by another query", source->name);
	source->started = true;
	if (make_room_for_extra_columns(query) ||
	    !arena_array(&query->arena, columns, num_columns_read(query)))
		return -ENOMEM;
	query->rows_column = NO_INPUT;
	for (size_t place = 0; place < num_columns_read(query); place++) {
		if (query->offer.declarations[column_at(query, place)].counts_rows)
			query->rows_column = place;
		else
			columns[count++] = column_at(query, place);
	}
	return source->ops->start(source, columns, count);
}

static int start(struct perfcntr_query *query)
{
	bool device = query->source->device;
	int err = perfcntr_rows_prepare(query);

	if (!err)
		err = device ? perfcntr_device_feed_reserve(query) : start_file(query);
	for (size_t i = 0; !err && i < query->sinks.count; i++)
		if (query->sinks.at[i]->ops->begin)
			err = query->sinks.at[i]->ops->begin(query->sinks.at[i]);
	return err || !device ? err : perfcntr_device_feed_start(query);
}

int perfcntr_query_start(struct perfcntr_query *query)
{
	int err = 0;

	if (query->finished)
		return outcome(query);
	if (!query->started) {
		err = start(query);
		query->started = !err;
		if (err)
			finish(query, err);
	} else if (query->device.between_runs) {
		err = perfcntr_device_feed_start(query);
		/* The runs so far are still to be had. */
		if (err) {
			perfcntr_device_feed_release(query);
			query->device.stopped = true;
		}
	}
	perfcntr_query_wake(query);
	return err;
}

/* No counter gets near 2^64 or below 0, but a difference across a reset does. */
static void drop_wrapped_counts(struct perfcntr_query *query)
{
	struct perfcntr_block *samples = query->samples;

	for (size_t place = 0; place < samples->num_columns; place++) {
		const struct declaration *column =
			place < query->program->num_inputs ?
				&query->program->declarations[place] :
				&query->offer.declarations[column_at(query, place)];
		size_t first = place * samples->capacity;

		if (column->quantity != QUANTITY_COUNT)
			continue;
		for (size_t at = first; at < first + samples->num_samples; at++) {
			if (samples->values[at] < 0 || samples->values[at] >= 0x1p63) {
				samples->values[at] = NAN;
				samples->status[at] = PERFCNTR_RESET;
			}
		}
	}
}

/* The rows are not the file's to give, so it has left no room for them. */
static void insert_rows_column(struct perfcntr_block *samples, size_t place)
{
	size_t from = place * samples->capacity, to = from + samples->capacity;
	size_t count = samples->num_columns * samples->capacity - to;

	memmove(samples->values + to, samples->values + from, count * sizeof(*samples->values));
	memmove(samples->shares + to, samples->shares + from, count * sizeof(*samples->shares));
	memmove(samples->status + to, samples->status + from, count);
	perfcntr_block_fill_ones(samples, place, 0, samples->num_samples);
}

static int read_file(struct perfcntr_query *query)
{
	struct perfcntr_source *source = query->source;
	int count = query->window.ended ? 0 : source->ops->read(source, query->samples);

	if (count <= 0)
		return count ? count : perfcntr_window_end(query);
	query->samples->num_samples = count;
	if (query->rows_column != NO_INPUT)
		insert_rows_column(query->samples, query->rows_column);
	drop_wrapped_counts(query);
	return count;
}

static bool wants_samples(const struct perfcntr_query *query)
{
	for (size_t i = 0; i < query->sinks.count; i++)
		if (query->sinks.at[i]->ops->samples)
			return true;
	return false;
}

static int give_samples(struct perfcntr_query *query, uint64_t *numbers)
{
	struct perfcntr_block samples = *query->samples;
	int err = 0;

	samples.row = numbers;
	for (size_t i = 0; !err && samples.num_samples && i < query->sinks.count; i++)
		if (query->sinks.at[i]->ops->samples)
			err = query->sinks.at[i]->ops->samples(query->sinks.at[i], &samples);
	return err;
}

static int give_rows(struct perfcntr_query *query)
{
	int err = 0;

	for (size_t i = 0; !err && query->rows->num_samples && i < query->sinks.count; i++)
		if (query->sinks.at[i]->ops->rows)
			err = query->sinks.at[i]->ops->rows(query->sinks.at[i], query->rows);
	query->num_rows += query->rows->num_samples;
	return err;
}

static int take_samples(struct perfcntr_query *query)
{
	struct perfcntr_block *samples = query->samples;
	int err = perfcntr_rows_number(query);

	if (!err)
		err = perfcntr_window_apply(query);
	for (size_t i = 0; i < samples->num_samples; i++) {
		query->progress.elapsed_ns += samples->duration_ns[i];
		query->progress.lost += samples->lost[i];
	}
	query->progress.num_samples += samples->num_samples;
	if (!err)
		err = give_samples(query, query->numbers);
	if (!err && samples->num_samples)
		err = perfcntr_rows_add(query);
	samples->num_samples = 0;
	return err ? err : give_rows(query);
}

/* During a long row, a recording is given what has been counted so far. */
static int show_progress(struct perfcntr_query *query)
{
	int err = 0;

	if (wants_samples(query) && perfcntr_device_feed_peek(query))
		err = give_samples(query, query->samples->row);
	query->samples->num_samples = 0;
	return err;
}

static int end_sinks(struct perfcntr_query *query)
{
	int err = perfcntr_rows_finish(query);

	if (!err)
		err = give_rows(query);
	for (size_t i = 0; !err && i < query->sinks.count; i++)
		if (query->sinks.at[i]->ops->end)
			err = query->sinks.at[i]->ops->end(query->sinks.at[i]);
	perfcntr_rows_explain(query);
	return err;
}

static int step(struct perfcntr_query *query, int64_t timeout_ns)
{
	bool device = query->source->device;
	int count = device ? perfcntr_device_feed_read(query, timeout_ns) : read_file(query), err;

	if (device && (count == -EINTR || count == -EINPROGRESS))
		return count;
	if (count > 0 || (device && count == -EAGAIN)) {
		err = count > 0 ? take_samples(query) : show_progress(query);
		return err ? finish(query, err) : min(count, 1);
	}
	finish(query, count);
	/* A file can be read again, but a measurement cannot be repeated: what there is, is kept. */
	if (count && !device)
		return count;
	err = end_sinks(query);
	if (err && !count)
		return finish(query, err);
	return query->rows->num_samples ? 1 : outcome(query);
}

static uint64_t deadline_after(const struct perfcntr_query *query, int64_t timeout_ns)
{
	if (timeout_ns < 0 || !query->source->device)
		return U64_MAX;
	return perfcntr_device_now(query->source->device) + timeout_ns;
}

static int64_t time_until(const struct perfcntr_query *query, uint64_t deadline_ns)
{
	uint64_t now = query->source->device ? perfcntr_device_now(query->source->device) : 0;

	return (int64_t)min(deadline_ns - min(now, deadline_ns), LONGEST_WAIT_NS);
}

static int advance(struct perfcntr_query *query, uint64_t deadline_ns)
{
	int result = query->started ? 0 : perfcntr_query_start(query);

	if (result)
		return result;
	query->rows->num_samples = query->next_row = 0;
	if (query->finished)
		return outcome(query);
	do
		result = step(query, time_until(query, deadline_ns));
	while (result == -EAGAIN && !query->finished && !query->device.marks &&
	       !query->device.program && time_until(query, deadline_ns));
	return result;
}

static bool has_unread_rows(const struct perfcntr_query *query)
{
	return query->started && query->next_row < query->rows->num_samples;
}

int perfcntr_query_read_block(struct perfcntr_query *query, const struct perfcntr_block **rows,
			      int64_t timeout_ns)
{
	int result = has_unread_rows(query) ? 1 : advance(query, deadline_after(query, timeout_ns));

	if (result > 0) {
		query->unread = perfcntr_block_tail(query->rows, query->next_row);
		query->next_row = query->rows->num_samples;
	}
	if (result > 0 && rows)
		*rows = &query->unread;
	perfcntr_query_wake(query);
	return result;
}

int perfcntr_query_read(struct perfcntr_query *query, const struct perfcntr_row **row,
			int64_t timeout_ns)
{
	uint64_t deadline_ns = deadline_after(query, timeout_ns);
	int result = 1;

	while (result > 0 && !has_unread_rows(query)) {
		result = advance(query, deadline_ns);
		if (result > 0 && !query->rows->num_samples && !time_until(query, deadline_ns))
			result = perfcntr_fail(EAGAIN, "no row came in time");
	}
	if (result > 0)
		*row = perfcntr_rows_view(query, query->rows, query->next_row++);
	perfcntr_query_wake(query);
	return result;
}
