// SPDX-License-Identifier: MIT
/* Claims on /dev/perfcntrN: reading and streaming them, and getting them to count again. */
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "module.h"

/* How long a call waits for stopped counters. After that they carry their status. */
#define CLAIM_PATIENCE_NS (3ULL * NSEC_PER_SEC)
#define READ_PATIENCE_NS (50 * NSEC_PER_MSEC)

/* A job stalls the GPU, so one that did not help is not repeated at once. */
#define JOB_SPACING_NS (20 * NSEC_PER_MSEC)
#define SETTLE_STEP_NS (500 * NSEC_PER_USEC)

/* How often a waiting stream looks for stopped counters, and at those under repair. */
#define WATCH_NS (50 * NSEC_PER_MSEC)
#define WATCH_REPAIR_NS (5 * NSEC_PER_MSEC)

struct claim {
	struct perfcntr_module *module;
	int fd;
	u32 count;
	struct perfcntr_ioc_ring *ring;
	size_t ring_bytes;
	struct perfcntr_drm_job job;
	u64 token; /* to commit after the job */
	u64 next_job_ns;
	u64 next_watch_ns;
	bool stopped; /* as the latest repair left it */
	u64 time_ns; /* of the values */
	struct perfcntr_ioc_value values[];
};

static int claim_ioctl(const struct claim *claim, unsigned long request, void *arg,
		       const char *what)
{
	int err = perfcntr_ioctl(claim->fd, request, arg);

	return err ? perfcntr_module_fail(&claim->module->device, err, what) : 0;
}

static bool can_repair(const struct claim *claim)
{
	return claim->module->drm.fd >= 0;
}

static int read_values(struct claim *claim)
{
	struct perfcntr_ioc_read request = {
		.values_ptr = (uintptr_t)claim->values,
		.num_values = claim->count,
	};
	int err = claim_ioctl(claim, PERFCNTR_IOC_READ, &request, "read counters");

	claim->time_ns = request.time_ns;
	return err;
}

static bool all_counting(const struct claim *claim)
{
	for (u32 i = 0; i < claim->count; i++)
		if (claim->values[i].status != PERFCNTR_IOC_COUNTING)
			return false;
	return true;
}

/* With nothing to write, the job still wakes the GPU, and the module does the rest. */
static int start_job(struct claim *claim)
{
	struct perfcntr_module *module = claim->module;
	struct perfcntr_ioc_write writes[PERFCNTR_IOC_MAX_COUNTERS];
	struct perfcntr_ioc_pending pending = {
		.writes_ptr = (uintptr_t)writes,
		.num_writes = ARRAY_SIZE(writes),
	};
	int err = claim_ioctl(claim, PERFCNTR_IOC_GET_PENDING, &pending, "get pending selects");

	if (err)
		return err;
	claim->token = pending.token;
	pthread_mutex_lock(&module->device.lock);
	err = perfcntr_drm_submit(&module->drm, writes, pending.num_writes, &claim->job);
	pthread_mutex_unlock(&module->device.lock);
	return err;
}

/* A job that is not done in time stays running. */
static int finish_job(struct claim *claim, u64 timeout_ns)
{
	struct perfcntr_ioc_commit commit = { .token = claim->token };
	int err = perfcntr_drm_wait(&claim->module->drm, &claim->job, timeout_ns);

	if (err)
		return err == -ETIMEDOUT ? 0 : err;
	claim->next_job_ns = perfcntr_boottime() + JOB_SPACING_NS;
	return claim_ioctl(claim, PERFCNTR_IOC_COMMIT, &commit, "commit selects");
}

static int repair_step(struct claim *claim, u64 deadline_ns)
{
	u64 now = perfcntr_boottime();
	int err = 0;

	if (!claim->job.running && now >= claim->next_job_ns)
		err = start_job(claim);
	if (err)
		return err;
	if (claim->job.running)
		return finish_job(claim, deadline_ns > now ? deadline_ns - now : 0);
	/* A fence can signal just before the module learns that the GPU is on. */
	perfcntr_sleep_boottime(min(now + SETTLE_STEP_NS, deadline_ns));
	return 0;
}

/* Read the values, with stopped counters counting again if @patience_ns is enough for that. */
static int read_and_repair(struct claim *claim, u64 patience_ns)
{
	int err = read_values(claim);
	u64 deadline_ns = claim->time_ns + patience_ns;

	if (err || !can_repair(claim))
		return err;
	/* Another holder of the slots may have repaired them while our job was running. */
	if (claim->job.running && all_counting(claim))
		return finish_job(claim, 0);
	while (!err && !all_counting(claim)) {
		err = repair_step(claim, deadline_ns);
		if (!err)
			err = read_values(claim);
		if (claim->time_ns >= deadline_ns)
			break;
	}
	return err;
}

/* Only the call that finds counters stopped waits, so a hung GPU does not slow every read. */
static int refresh(struct claim *claim, u64 patience_ns)
{
	int err = read_and_repair(claim, claim->stopped ? 0 : patience_ns);

	claim->stopped = !all_counting(claim);
	return err;
}

static int explain_claim(const struct perfcntr_device *device, int err)
{
	if (err == -EMFILE)
		return perfcntr_fail(
			EMFILE, "too many open files, or %s has its limit of %d sets of counters",
			device->path, PERFCNTR_IOC_MAX_CLAIMS);
	return perfcntr_module_fail(device, err, "reserve counters");
}

int perfcntr_module_claim(struct perfcntr_counters *counters, u32 *failed)
{
	struct claim *claim = calloc(1, sizeof(*claim) + counters->count * sizeof(*claim->values));
	struct perfcntr_ioc_claim request = {
		.counters_ptr = (uintptr_t)counters->counters,
		.num_counters = counters->count,
	};
	int err;

	if (!claim)
		return perfcntr_no_memory();
	claim->module = perfcntr_module_of(counters->device);
	claim->count = counters->count;
	request.flags = can_repair(claim) ? PERFCNTR_IOC_CLAIM_RING : 0;
	err = perfcntr_ioctl(claim->module->fd, PERFCNTR_IOC_CLAIM, &request);
	if (err) {
		*failed = request.failed;
		free(claim);
		return explain_claim(counters->device, err);
	}
	claim->fd = request.fd;
	counters->claim = claim;
	err = can_repair(claim) ? refresh(claim, CLAIM_PATIENCE_NS) : 0;
	if (err)
		perfcntr_module_release(counters);
	return err;
}

void perfcntr_module_release(struct perfcntr_counters *counters)
{
	struct claim *claim = counters->claim;

	/* Closing is not enough while a forked child has the file too. */
	perfcntr_ioctl(claim->fd, PERFCNTR_IOC_RELEASE, NULL);
	if (claim->ring)
		munmap(claim->ring, claim->ring_bytes);
	close(claim->fd);
	perfcntr_drm_forget(&claim->module->drm, &claim->job);
	free(claim);
	counters->claim = NULL;
}

int perfcntr_module_read(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
			 uint64_t *time_ns)
{
	struct claim *claim = counters->claim;
	int err = refresh(claim, READ_PATIENCE_NS);

	if (err)
		return err;
	perfcntr_readings_from_uapi(claim->values, claim->count, readings);
	*time_ns = claim->time_ns;
	return 0;
}

int perfcntr_module_start_stream(struct perfcntr_counters *counters,
				 struct perfcntr_ioc_stream *config)
{
	struct claim *claim = counters->claim;
	int err = can_repair(claim) ? refresh(claim, READ_PATIENCE_NS) : 0;
	void *ring;

	if (!err)
		err = claim_ioctl(claim, PERFCNTR_IOC_START_STREAM, config, "start a stream");
	if (err == -EUSERS)
		return perfcntr_fail(EUSERS, "%s has its limit of %d streams",
				     counters->device->path, PERFCNTR_IOC_MAX_STREAMS);
	if (err)
		return err;
	ring = mmap(NULL, config->map_size, PROT_READ | PROT_WRITE, MAP_SHARED, claim->fd, 0);
	if (ring == MAP_FAILED) {
		err = perfcntr_fail_errno("cannot map a stream of %s", counters->device->path);
		perfcntr_ioctl(claim->fd, PERFCNTR_IOC_STOP_STREAM, NULL);
		return err;
	}
	claim->ring = ring;
	claim->ring_bytes = config->map_size;
	claim->next_watch_ns = can_repair(claim) ? 0 : U64_MAX;
	return 0;
}

/* Records would show stopped counters too, but a period or a watermark later. */
static int watch(struct claim *claim, u64 now)
{
	int err;

	if (now < claim->next_watch_ns)
		return 0;
	err = refresh(claim, 0);
	claim->next_watch_ns = now + (claim->stopped ? WATCH_REPAIR_NS : WATCH_NS);
	return err;
}

/* Returns 1 at the watermark, or 0 at @until_ns. */
static int poll_ring(const struct claim *claim, u64 until_ns)
{
	struct pollfd file = { .fd = claim->fd, .events = POLLIN };
	u64 now = perfcntr_boottime(), left = until_ns > now ? until_ns - now : 0;
	struct timespec timeout = {
		.tv_sec = min(left / NSEC_PER_SEC, INT32_MAX),
		.tv_nsec = left % NSEC_PER_SEC,
	};
	int ready = ppoll(&file, 1, &timeout, NULL);

	if (ready < 0)
		return perfcntr_fail_errno("cannot wait for samples");
	if (ready && !(file.revents & POLLIN))
		return perfcntr_module_fail(&claim->module->device, -ENODEV, "wait for samples");
	return ready;
}

int perfcntr_module_wait_stream(struct perfcntr_counters *counters, u64 deadline_ns)
{
	struct claim *claim = counters->claim;
	int result;

	do {
		result = watch(claim, perfcntr_boottime());
		if (!result)
			result = poll_ring(claim, min(deadline_ns, claim->next_watch_ns));
	} while (!result && perfcntr_boottime() < deadline_ns);
	return min(result, 0);
}

int perfcntr_module_next_record(struct perfcntr_counters *counters,
				struct perfcntr_reading *readings, uint64_t *time_ns,
				uint64_t *lost)
{
	const struct claim *claim = counters->claim;

	return perfcntr_ring_next(claim->ring, claim->count, readings, time_ns, lost);
}

int perfcntr_module_stop_stream(struct perfcntr_counters *counters)
{
	return claim_ioctl(counters->claim, PERFCNTR_IOC_STOP_STREAM, NULL, "stop a stream");
}
