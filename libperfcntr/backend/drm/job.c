// SPDX-License-Identifier: MIT
/* Jobs for the GPU's command processor: waking the GPU, and writing and reading selects. */
#include <sys/mman.h>
#include <time.h>

#include "drm.h"
#include "packets.h"

/* Well over what msm takes to notice a hang and recover from it, which can be 6 s. */
#define WAKE_TIMEOUT_S 20

/* Each access may need a choice of pipe. The rest is three waits and two more choices. */
#define WORDS_PER_WRITE 4
#define WORDS_PER_READ 6
#define OTHER_WORDS 7
/* In words: commands start on a cache line of their own. */
#define COMMAND_ALIGNMENT 16U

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

static u32 *encode_writes(u32 *out, const struct perfcntr_ioc_write *writes, u32 count)
{
	u32 pipe = PERFCNTR_PIPE_NONE;

	*out++ = command_packet(CP_WAIT_FOR_IDLE, 0);
	for (u32 i = 0; i < count; i++) {
		out = choose_pipe(out, &pipe, writes[i].pipe);
		*out++ = write_packet(writes[i].reg, 1);
		*out++ = writes[i].value;
	}
	return choose_pipe(out, &pipe, PERFCNTR_PIPE_NONE);
}

static u32 *encode_reads(u32 *out, const struct perfcntr_ioc_write *reads, u32 count, u64 address)
{
	u32 pipe = PERFCNTR_PIPE_NONE;

	*out++ = command_packet(CP_WAIT_FOR_IDLE, 0);
	for (u32 i = 0; i < count; i++, address += sizeof(u32)) {
		out = choose_pipe(out, &pipe, reads[i].pipe);
		*out++ = command_packet(CP_REG_TO_MEM, 3);
		*out++ = reads[i].reg | CP_READ_WORDS(1);
		*out++ = (u32)address;
		*out++ = address >> 32;
	}
	out = choose_pipe(out, &pipe, PERFCNTR_PIPE_NONE);
	*out++ = command_packet(CP_WAIT_MEM_WRITES, 0);
	return out;
}

static int map_buffer(const struct perfcntr_drm *drm, struct perfcntr_drm_job *job)
{
	struct msm_gem_new buffer = {
		.size = job->size,
		.flags = MSM_BO_WC | (job->num_values ? 0 : MSM_BO_GPU_READONLY),
	};
	struct msm_gem_info offset = { .info = MSM_INFO_GET_OFFSET };
	u32 *words = MAP_FAILED;

	if (perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_NEW, &buffer))
		return perfcntr_fail_errno("cannot make a command buffer on %s", drm->path);
	job->buffer = offset.handle = buffer.handle;
	if (!perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_INFO, &offset))
		words = mmap(NULL, job->size, PROT_READ | PROT_WRITE, MAP_SHARED, drm->fd,
			     (off_t)offset.value);
	if (words == MAP_FAILED)
		return perfcntr_fail_errno("cannot map a command buffer on %s", drm->path);
	job->words = words;
	return 0;
}

static int fill_buffer(const struct perfcntr_drm *drm, const struct perfcntr_drm_accesses *accesses,
		       struct perfcntr_drm_job *job, struct msm_submit_cmd *command)
{
	struct msm_gem_info address = { .info = MSM_INFO_GET_IOVA };
	u32 first = (accesses->num_reads + COMMAND_ALIGNMENT - 1) & ~(COMMAND_ALIGNMENT - 1);
	u32 *out;
	int err;

	job->size = sizeof(u32) * (first + WORDS_PER_WRITE * accesses->num_writes +
				   WORDS_PER_READ * accesses->num_reads + OTHER_WORDS);
	err = map_buffer(drm, job);
	if (err)
		return err;
	address.handle = job->buffer;
	if (accesses->num_reads && perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_INFO, &address))
		return perfcntr_fail_errno("cannot place a command buffer on %s", drm->path);

	for (u32 i = 0; i < accesses->num_reads; i++)
		job->words[i] = PERFCNTR_DRM_UNREAD;
	out = job->words + first;
	if (accesses->num_writes)
		out = encode_writes(out, accesses->writes, accesses->num_writes);
	if (accesses->num_reads)
		out = encode_reads(out, accesses->reads, accesses->num_reads, address.value);
	command->submit_offset = first * sizeof(u32);
	command->size = (out - job->words - first) * sizeof(u32);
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

int perfcntr_drm_submit_accesses(struct perfcntr_drm *drm,
				 const struct perfcntr_drm_accesses *accesses,
				 struct perfcntr_drm_job *job)
{
	bool has_commands = accesses->num_writes || accesses->num_reads;
	struct msm_submit_bo buffer = {
		.flags = MSM_SUBMIT_BO_READ | (accesses->num_reads ? MSM_SUBMIT_BO_WRITE : 0),
	};
	struct msm_submit_cmd command = { .type = MSM_SUBMIT_CMD_BUF };
	struct msm_submit submit = {
		.flags = MSM_PIPE_3D0,
		.nr_bos = has_commands,
		.nr_cmds = has_commands,
		.bos = (uintptr_t)&buffer,
		.cmds = (uintptr_t)&command,
	};
	int err = drm->queue ? 0 : open_queue(drm);

	*job = (struct perfcntr_drm_job){
		.running = true,
		.values = accesses->values,
		.num_values = accesses->num_reads,
	};
	if (!err && has_commands)
		err = fill_buffer(drm, accesses, job, &command);
	buffer.handle = job->buffer;
	submit.queueid = drm->queue;
	if (!err && perfcntr_ioctl(drm->fd, MSM_IOCTL_GEM_SUBMIT, &submit))
		err = perfcntr_fail_errno("cannot submit a job to %s", drm->path);
	job->fence = submit.fence;
	if (err)
		perfcntr_drm_forget(drm, job);
	return err;
}

int perfcntr_drm_submit(struct perfcntr_drm *drm, const struct perfcntr_ioc_write *writes,
			u32 count, struct perfcntr_drm_job *job)
{
	struct perfcntr_drm_accesses accesses = { .writes = writes, .num_writes = count };

	return perfcntr_drm_submit_accesses(drm, &accesses, job);
}

void perfcntr_drm_forget(const struct perfcntr_drm *drm, struct perfcntr_drm_job *job)
{
	struct msm_gem_close buffer = { .handle = job->buffer };

	if (job->words)
		munmap(job->words, job->size);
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
	else if (job->num_values)
		memcpy(job->values, job->words, job->num_values * sizeof(u32));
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
