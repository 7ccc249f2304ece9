// SPDX-License-Identifier: MIT
/* Jobs for the GPU's command processor: waking the GPU, and writing selects through the ring. */
#include <sys/mman.h>
#include <time.h>

#include "drm.h"

/* Longer than msm takes to notice a hang and recover from it. */
#define WAKE_TIMEOUT_S 5

#define CP_THREAD_CONTROL 0x17
#define CP_WAIT_FOR_IDLE 0x26
#define CP_THREAD_BOTH 3

/* A wait, a choice of pipe and a write for each counter, and a last choice of pipe. */
#define BUFFER_BYTES (sizeof(u32) * (1 + 4 * PERFCNTR_IOC_MAX_COUNTERS + 2))

static u32 odd_parity(u32 field)
{
	return !__builtin_parity(field);
}

static u32 write_packet(u32 reg, u32 words)
{
	return 4U << 28 | odd_parity(reg) << 27 | reg << 8 | odd_parity(words) << 7 | words;
}

static u32 command_packet(u32 opcode, u32 words)
{
	return 7U << 28 | odd_parity(opcode) << 23 | opcode << 16 | odd_parity(words) << 15 | words;
}

/* A job starts on both pipes, and must end there. Before a7xx no group has a pipe. */
static u32 *choose_pipe(u32 *out, u32 *current, u32 pipe)
{
	if (pipe != *current) {
		*out++ = command_packet(CP_THREAD_CONTROL, 1);
		*out++ = pipe == PERFCNTR_PIPE_NONE ? CP_THREAD_BOTH : pipe;
		*current = pipe;
	}
	return out;
}

/* Returns the size in bytes. */
static u32 encode(u32 *start, const struct perfcntr_ioc_write *writes, u32 count)
{
	u32 *out = start, pipe = PERFCNTR_PIPE_NONE;

	*out++ = command_packet(CP_WAIT_FOR_IDLE, 0);
	for (u32 i = 0; i < count; i++) {
		out = choose_pipe(out, &pipe, writes[i].pipe);
		*out++ = write_packet(writes[i].reg, 1);
		*out++ = writes[i].value;
	}
	out = choose_pipe(out, &pipe, PERFCNTR_PIPE_NONE);
	return (out - start) * sizeof(*out);
}

static int fill_buffer(const struct perfcntr_drm *drm, const struct perfcntr_ioc_write *writes,
		       u32 count, u32 *handle, u32 *size)
{
	struct msm_gem_new buffer = {
		.size = BUFFER_BYTES,
		.flags = MSM_BO_WC | MSM_BO_GPU_READONLY,
	};
	struct msm_gem_info offset = { .info = MSM_INFO_GET_OFFSET };
	u32 *words = MAP_FAILED;

	if (perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_NEW, &buffer))
		return perfcntr_fail_errno("cannot make a command buffer on %s", drm->path);
	*handle = offset.handle = buffer.handle;
	if (!perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_INFO, &offset))
		words = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, drm->fd,
			     (off_t)offset.value);
	if (words == MAP_FAILED)
		return perfcntr_fail_errno("cannot map a command buffer on %s", drm->path);
	*size = encode(words, writes, count);
	munmap(words, BUFFER_BYTES);
	return 0;
}

/*
 * Programs use the middle ring. A job on a higher one would preempt what we measure, and overtake
 * jobs that still zero the counters. Within the ring ours come first, ahead of any backlog.
 */
static int open_queue(struct perfcntr_drm *drm)
{
	struct msm_submitqueue queue = { 0 };
	uint64_t priorities = 0;
	int err = perfcntr_drm_get_param(drm, MSM_PARAM_PRIORITIES, &priorities);

	if (err)
		return err;
	queue.prio = priorities / MSM_PRIORITIES_PER_RING / 2 * MSM_PRIORITIES_PER_RING;
	if (perfcntr_ioctl(drm->fd, MSM_IOCTL_SUBMITQUEUE_NEW, &queue))
		return perfcntr_fail_errno("cannot make a submit queue on %s", drm->path);
	drm->queue = queue.id;
	return 0;
}

int perfcntr_drm_submit(struct perfcntr_drm *drm, const struct perfcntr_ioc_write *writes,
			u32 count, struct perfcntr_drm_job *job)
{
	struct msm_submit_bo buffer = { .flags = MSM_SUBMIT_BO_READ };
	struct msm_submit_cmd command = { .type = MSM_SUBMIT_CMD_BUF };
	struct msm_submit submit = {
		.flags = MSM_PIPE_3D0,
		.nr_bos = count > 0,
		.nr_cmds = count > 0,
		.bos = (uintptr_t)&buffer,
		.cmds = (uintptr_t)&command,
	};
	int err = drm->queue ? 0 : open_queue(drm);

	if (!err && count)
		err = fill_buffer(drm, writes, count, &buffer.handle, &command.size);
	submit.queueid = drm->queue;
	if (!err && perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_SUBMIT, &submit))
		err = perfcntr_fail_errno("cannot submit a job to %s", drm->path);
	*job = (struct perfcntr_drm_job){
		.running = true,
		.fence = submit.fence,
		.buffer = buffer.handle,
	};
	if (err)
		perfcntr_drm_forget(drm, job);
	return err;
}

void perfcntr_drm_forget(const struct perfcntr_drm *drm, struct perfcntr_drm_job *job)
{
	struct msm_gem_close buffer = { .handle = job->buffer };

	if (job->buffer)
		perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_CLOSE, &buffer);
	*job = (struct perfcntr_drm_job){ 0 };
}

int perfcntr_drm_wait(const struct perfcntr_drm *drm, struct perfcntr_drm_job *job, u64 timeout_ns)
{
	struct msm_wait_fence wait = { .fence = job->fence, .queueid = drm->queue };
	struct timespec now;
	int err;

	clock_gettime(CLOCK_MONOTONIC, &now);
	timeout_ns += now.tv_nsec;
	wait.timeout_s = now.tv_sec + (s64)(timeout_ns / NSEC_PER_SEC);
	wait.timeout_ns = (s64)(timeout_ns % NSEC_PER_SEC);
	err = perfcntr_ioctl(drm->fd, MSM_IOCTL_WAIT_FENCE, &wait);
	if (err == -ETIMEDOUT)
		return err;
	if (err)
		err = perfcntr_fail_errno("cannot wait for a job on %s", drm->path);
	perfcntr_drm_forget(drm, job);
	return err;
}

int perfcntr_drm_wake(struct perfcntr_drm *drm)
{
	struct perfcntr_drm_job job;
	int err = perfcntr_drm_submit(drm, NULL, 0, &job);

	if (!err)
		err = perfcntr_drm_wait(drm, &job, WAKE_TIMEOUT_S * (u64)NSEC_PER_SEC);
	if (err == -ETIMEDOUT)
		return perfcntr_fail(ETIMEDOUT,
				     "the GPU behind %s did not run an empty job within %d s; it "
				     "may be hung (see dmesg)",
				     drm->path, WAKE_TIMEOUT_S);
	return err;
}
