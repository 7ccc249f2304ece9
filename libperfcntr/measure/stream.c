// SPDX-License-Identifier: MIT
/* From a back end's records, which are running totals, to blocks of samples. */
#include "backend/backend.h"
#include "session.h"

#define DEFAULT_PERIOD_NS (10 * NSEC_PER_MSEC)
#define DEFAULT_BACKLOG_NS (2ULL * NSEC_PER_SEC)
#define DEFAULT_RING_BYTES (8U << 20)
#define DEFAULT_LATENCY_NS (20 * NSEC_PER_MSEC)
#define MIN_CAPACITY 64

struct perfcntr_stream {
	struct perfcntr_reading *previous, *current;
	uint64_t previous_ns;
	uint64_t rows;
	u64 period_ns;
	u64 due_ns; /* of the next read, where the back end has no stream of its own */
	bool has_baseline;
	bool stopped;
	bool backlog; /* the last block filled up, so there may be more without waiting */
	struct perfcntr_reading readings[];
};

static bool is_native(const struct perfcntr_counters *counters)
{
	return counters->device->backend->start_stream;
}

static int configure(const struct perfcntr_stream_opts *opts, u32 count,
		     struct perfcntr_ioc_stream *config)
{
	size_t record =
		sizeof(struct perfcntr_ioc_record) + count * sizeof(struct perfcntr_ioc_value);
	size_t limit = (opts->capacity ? PERFCNTR_IOC_MAX_RING_BYTES : DEFAULT_RING_BYTES) -
		       sizeof(struct perfcntr_ioc_ring);
	u64 period = opts->period_ns ? opts->period_ns : DEFAULT_PERIOD_NS;
	u64 wanted =
		opts->capacity ? opts->capacity : max(DEFAULT_BACKLOG_NS / period, MIN_CAPACITY);
	u32 capacity = 2;

	if (period < PERFCNTR_IOC_MIN_PERIOD_NS || period > PERFCNTR_IOC_MAX_PERIOD_NS)
		return perfcntr_fail(
			ERANGE, "the sampling period must be from 100us to 1h, not %lluns", period);
	/* One record is kept for the end. */
	while (capacity <= wanted && 2 * record * capacity <= limit)
		capacity *= 2;
	if (capacity <= opts->capacity)
		return perfcntr_fail(ERANGE, "a stream of %u counters can keep %u samples, not %zu",
				     count, capacity - 1, opts->capacity);
	if (opts->watermark >= capacity)
		return perfcntr_fail(ERANGE, "a watermark of %zu exceeds the stream's %u samples",
				     opts->watermark, capacity - 1);

	*config = (struct perfcntr_ioc_stream){
		.period_ns = period,
		.capacity = capacity,
		.watermark = opts->watermark,
	};
	if (!config->watermark)
		config->watermark = min(max(DEFAULT_LATENCY_NS / period, 1), capacity / 2);
	return 0;
}

static int start_polling(struct perfcntr_counters *counters, struct perfcntr_stream *stream)
{
	int err = perfcntr_counters_read(counters, stream->previous, &stream->previous_ns);

	stream->has_baseline = true;
	stream->due_ns = stream->previous_ns + stream->period_ns;
	return err;
}

int perfcntr_counters_start_stream(struct perfcntr_counters *counters,
				   const struct perfcntr_stream_opts *user_opts)
{
	struct perfcntr_stream_opts opts;
	struct perfcntr_ioc_stream config;
	struct perfcntr_stream *stream;
	int err = perfcntr_copy_in(&opts, sizeof(opts), user_opts);

	if (!err && counters->stream)
		err = perfcntr_fail(EEXIST, "these counters have had their stream");
	if (!err)
		err = configure(&opts, counters->count, &config);
	if (err)
		return err;

	stream = calloc(1, sizeof(*stream) + 2 * counters->count * sizeof(stream->readings[0]));
	if (!stream)
		return perfcntr_no_memory();
	stream->previous = stream->readings;
	stream->current = stream->readings + counters->count;
	stream->period_ns = config.period_ns;

	err = is_native(counters) ? counters->device->backend->start_stream(counters, &config) :
				    start_polling(counters, stream);
	if (err) {
		free(stream);
		return err;
	}
	counters->stream = stream;
	return 0;
}

static int wait_for_records(struct perfcntr_counters *counters, u64 deadline_ns)
{
	if (is_native(counters))
		return counters->device->backend->wait_stream(counters, deadline_ns);
	return perfcntr_device_sleep_until(counters->device,
					   min(deadline_ns, counters->stream->due_ns));
}

static int next_polled(struct perfcntr_counters *counters, uint64_t *time_ns, uint64_t *lost)
{
	struct perfcntr_stream *stream = counters->stream;
	u64 now = perfcntr_device_now(counters->device);
	int err;

	if (stream->due_ns == U64_MAX || (now < stream->due_ns && !stream->stopped))
		return 0;
	err = perfcntr_counters_read(counters, stream->current, time_ns);
	if (err)
		return err;
	*lost = now > stream->due_ns ? (now - stream->due_ns) / stream->period_ns : 0;
	stream->due_ns =
		stream->stopped ? U64_MAX : stream->due_ns + (*lost + 1) * stream->period_ns;
	return 1;
}

static size_t append(const struct perfcntr_counters *counters, struct perfcntr_block *block,
		     uint64_t time_ns)
{
	const struct perfcntr_stream *stream = counters->stream;
	const struct snapshot from = { stream->previous_ns, stream->previous };
	const struct snapshot to = { time_ns, stream->current };
	size_t sample = perfcntr_subtract(&from, &to, counters->count, block);

	block->row[sample] = stream->rows;
	return sample;
}

int perfcntr_counters_peek_stream(struct perfcntr_counters *counters, struct perfcntr_block *block)
{
	struct perfcntr_stream *stream = counters->stream;
	uint64_t time_ns;
	int err;

	block->num_samples = 0;
	if (!stream->has_baseline)
		return 0;
	err = perfcntr_counters_read(counters, stream->current, &time_ns);
	if (!err)
		append(counters, block, time_ns);
	return err;
}

/* A stream that is stopped at the instant of a sample has nothing more to say. */
static bool repeats(const struct perfcntr_counters *counters, uint64_t time_ns)
{
	const struct perfcntr_stream *stream = counters->stream;

	return time_ns == stream->previous_ns &&
	       !memcmp(stream->previous, stream->current,
		       counters->count * sizeof(*stream->current));
}

static int drain(struct perfcntr_counters *counters, struct perfcntr_block *block)
{
	struct perfcntr_stream *stream = counters->stream;

	while (block->num_samples < block->capacity) {
		struct perfcntr_reading *taken = stream->current;
		uint64_t time_ns = 0, lost = 0;
		int found = is_native(counters) ? counters->device->backend->next_record(
							  counters, taken, &time_ns, &lost) :
						  next_polled(counters, &time_ns, &lost);

		if (found <= 0)
			return found;
		if (stream->has_baseline && !repeats(counters, time_ns)) {
			block->lost[append(counters, block, time_ns)] = lost;
			stream->rows++;
		}
		stream->has_baseline = true;
		stream->previous_ns = time_ns;
		stream->current = stream->previous;
		stream->previous = taken;
		/* Reads slower than the period would otherwise keep the caller waiting. */
		if (!is_native(counters))
			break;
	}
	return 0;
}

int perfcntr_counters_read_stream(struct perfcntr_counters *counters, struct perfcntr_block *block,
				  int64_t timeout_ns)
{
	struct perfcntr_stream *stream = counters->stream;
	u64 deadline;

	if (!stream || block->num_columns < counters->count)
		return perfcntr_fail(EINVAL, "%s",
				     stream ? "the block has too few columns" :
					      "no stream was started");
	deadline = timeout_ns < 0 ? U64_MAX : perfcntr_device_now(counters->device) + timeout_ns;

	block->num_samples = 0;
	for (;;) {
		bool wait = !stream->stopped && !stream->backlog;
		int wait_err = wait ? wait_for_records(counters, deadline) : 0, err;

		if (wait_err == -EINTR)
			return wait_err;
		/* What was sampled before a failure is delivered first; the failure will recur. */
		err = drain(counters, block);
		stream->backlog = block->num_samples == block->capacity && is_native(counters);
		if (block->num_samples)
			return (int)block->num_samples;
		if (wait_err || err)
			return wait_err ? wait_err : err;
		if (stream->stopped || (wait && perfcntr_device_now(counters->device) >= deadline))
			return 0;
	}
}

int perfcntr_counters_stop_stream(struct perfcntr_counters *counters)
{
	if (!counters->stream)
		return perfcntr_fail(EINVAL, "no stream was started");
	if (counters->stream->stopped)
		return 0;
	counters->stream->stopped = true;
	return is_native(counters) ? counters->device->backend->stop_stream(counters) : 0;
}
