// SPDX-License-Identifier: MIT
/*
 * The sim back end: the module's core and simulator, in this process. It needs no thread, because
 * a simulated GPU can be sampled after the fact: each call first does what fell due before it.
 */
#include <sys/prctl.h>
#include <unistd.h>

#include "sim.h"

struct sim_claim {
	struct perfcntr_core_claim core;
	struct perfcntr_core_stream stream;
};

static struct perfcntr_sim_device *to_sim(struct perfcntr_device *device)
{
	return container_of(device, struct perfcntr_sim_device, base);
}

/* Does the next thing that is due by @limit. Returns false, with the clock there, if nothing is. */
static bool step(struct perfcntr_sim_device *sim, u64 limit)
{
	u64 due = perfcntr_core_next_due(&sim->core);
	const struct perfcntr_sim_event *event =
		sim->num_scheduled ? &sim->scheduled[sim->num_scheduled - 1] : NULL;

	if (event && event->time_ns <= min(due, limit)) {
		sim->now = max(sim->now, event->time_ns);
		perfcntr_sim_inject(&sim->gpu, &event->fault, sim->now);
		sim->num_scheduled--;
		return true;
	}
	sim->now = max(sim->now, min(due, limit));
	if (due > limit || due == U64_MAX)
		return false;
	perfcntr_core_run(&sim->core, sim->now);
	return true;
}

/* Locks the device, and brings it up to the present. */
static struct perfcntr_sim_device *lock(struct perfcntr_device *device)
{
	struct perfcntr_sim_device *sim = to_sim(device);
	u64 present;

	pthread_mutex_lock(&device->lock);
	present = device->virtual_clock ? sim->now : perfcntr_boottime();
	while (step(sim, present))
		;
	return sim;
}

static void unlock(struct perfcntr_sim_device *sim)
{
	pthread_mutex_unlock(&sim->base.lock);
}

static void sim_close(struct perfcntr_device *device)
{
	free(to_sim(device));
}

static int sim_describe_slot(struct perfcntr_device *device, u32 group, u32 slot,
			     struct perfcntr_slot_info *info)
{
	struct perfcntr_ioc_slot described = { .group = group, .slot = slot };
	struct perfcntr_sim_device *sim = lock(device);

	perfcntr_core_describe_slot(&sim->core, &described);
	unlock(sim);
	if (described.num_holders) {
		described.holders[0].pid = getpid();
		prctl(PR_GET_NAME, described.holders[0].comm);
	}
	perfcntr_slot_from_uapi(device->chip, &described, info);
	return 0;
}

static int sim_claim(struct perfcntr_counters *counters, u32 *failed)
{
	struct sim_claim *claim = calloc(1, sizeof(*claim));
	struct perfcntr_sim_device *sim;
	int err;

	if (!claim)
		return perfcntr_no_memory();
	sim = lock(counters->device);
	err = perfcntr_core_claim(&sim->core, &claim->core, counters->counters, counters->count,
				  failed, sim->now);
	unlock(sim);
	if (err) {
		free(claim);
		return perfcntr_fail(-err, "cannot reserve the counters: %s", strerror(-err));
	}
	counters->claim = claim;
	return 0;
}

static void sim_release(struct perfcntr_counters *counters)
{
	struct perfcntr_sim_device *sim = lock(counters->device);
	struct sim_claim *claim = counters->claim;

	perfcntr_core_drop_stream(&sim->core, &claim->stream);
	perfcntr_core_release(&sim->core, &claim->core);
	unlock(sim);
	free(claim->stream.ring);
	free(claim);
}

static int sim_read(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
		    uint64_t *time_ns)
{
	struct perfcntr_ioc_value values[PERFCNTR_IOC_MAX_COUNTERS];
	struct perfcntr_sim_device *sim = lock(counters->device);
	struct sim_claim *claim = counters->claim;

	*time_ns = sim->now;
	perfcntr_core_read(&sim->core, &claim->core, values, sim->now);
	unlock(sim);
	perfcntr_readings_from_uapi(values, counters->count, readings);
	return 0;
}

static int sim_start_stream(struct perfcntr_counters *counters, struct perfcntr_ioc_stream *config)
{
	struct sim_claim *claim = counters->claim;
	struct perfcntr_sim_device *sim;
	void *ring;
	int err;

	if (perfcntr_core_size_stream(&claim->core, config))
		return perfcntr_fail(ERANGE, "the stream's period or size is outside the limits");
	ring = calloc(1, config->map_size);
	if (!ring)
		return perfcntr_no_memory();
	sim = lock(counters->device);
	err = perfcntr_core_start_stream(&sim->core, &claim->stream, &claim->core, config, ring,
					 sim->now);
	unlock(sim);
	if (!err)
		return 0;
	free(ring);
	return perfcntr_fail(EUSERS, "a device can run %d streams", PERFCNTR_IOC_MAX_STREAMS);
}

/* When a stream will have sampled enough, or else when the tick will publish what it has. */
static u64 expected_ready(const struct perfcntr_sim_device *sim,
			  const struct perfcntr_core_stream *stream)
{
	u32 sampled = stream->staged - stream->ring->tail;

	if (sampled >= stream->watermark)
		return sim->core.next_tick;
	return stream->due + (stream->watermark - sampled - 1) * stream->period;
}

static int sim_wait_stream(struct perfcntr_counters *counters, u64 deadline_ns)
{
	const struct perfcntr_core_stream *stream = &((struct sim_claim *)counters->claim)->stream;

	for (;;) {
		struct perfcntr_sim_device *sim = lock(counters->device);
		u64 until;
		bool done;
		int err;

		while (sim->base.virtual_clock && !perfcntr_core_stream_ready(stream) &&
		       step(sim, deadline_ns))
			;
		done = perfcntr_core_stream_ready(stream) || sim->now >= deadline_ns;
		until = min(expected_ready(sim, stream), deadline_ns);
		unlock(sim);
		if (done)
			return 0;
		err = perfcntr_sleep_boottime(until);
		if (err)
			return err;
	}
}

static int sim_next_record(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
			   uint64_t *time_ns, uint64_t *lost)
{
	struct sim_claim *claim = counters->claim;

	return perfcntr_ring_next(claim->stream.ring, counters->count, readings, time_ns, lost);
}

static int sim_stop_stream(struct perfcntr_counters *counters)
{
	struct perfcntr_sim_device *sim = lock(counters->device);
	struct sim_claim *claim = counters->claim;

	perfcntr_core_stop_stream(&sim->core, &claim->stream, sim->now);
	unlock(sim);
	return 0;
}

static u64 sim_now(struct perfcntr_device *device)
{
	u64 now;

	if (!device->virtual_clock)
		return perfcntr_boottime();
	now = lock(device)->now;
	unlock(to_sim(device));
	return now;
}

static int sim_sleep_until(struct perfcntr_device *device, u64 time_ns)
{
	struct perfcntr_sim_device *sim;

	if (!device->virtual_clock)
		return perfcntr_sleep_boottime(time_ns);
	sim = lock(device);
	while (step(sim, time_ns))
		;
	unlock(sim);
	return 0;
}

/* The child gets a simulator of its own, set up alike. */
static int sim_share(struct perfcntr_device *device)
{
	snprintf(device->shared, sizeof(device->shared), PERFCNTR_SHARED_ENV "=%s", device->path);
	return 0;
}

static int sim_inject(struct perfcntr_device *device, const char *text)
{
	struct perfcntr_sim_device *sim = lock(device);
	struct perfcntr_sim_fault fault;
	int err = perfcntr_sim_read_fault(sim, text, &fault);

	if (!err)
		perfcntr_sim_inject(&sim->gpu, &fault, sim->now);
	unlock(sim);
	return err;
}

static const struct perfcntr_backend sim_backend = {
	.name = "sim",
	.close = sim_close,
	.describe_slot = sim_describe_slot,
	.claim = sim_claim,
	.release = sim_release,
	.read = sim_read,
	.start_stream = sim_start_stream,
	.wait_stream = sim_wait_stream,
	.next_record = sim_next_record,
	.stop_stream = sim_stop_stream,
	.now = sim_now,
	.sleep_until = sim_sleep_until,
	.share = sim_share,
	.inject = sim_inject,
};

int perfcntr_sim_open(const char *spec, struct perfcntr_device **device)
{
	struct perfcntr_sim_device *sim = calloc(1, sizeof(*sim));
	int err;

	if (!sim)
		return perfcntr_no_memory();
	err = perfcntr_sim_apply_spec(sim, spec);
	if (err) {
		free(sim);
		return err;
	}
	perfcntr_core_init(&sim->core, &sim->gpu.hw);
	sim->base.backend = &sim_backend;
	sim->base.max_freq_hz = PERFCNTR_SIM_FREQ_HZ;
	sim->base.capabilities = PERFCNTR_CAN_READ_NOW | PERFCNTR_CAN_SHARE | PERFCNTR_CAN_STREAM |
				 PERFCNTR_CAN_NAME_HOLDERS;
	sim->base.simulated = true;
	*device = &sim->base;
	return 0;
}
