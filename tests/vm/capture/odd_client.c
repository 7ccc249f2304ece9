// SPDX-License-Identifier: MIT
/* Submits straight to msm, in the ways that could trip up a bracket. Any failure ends it. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "raw_gpu.h"

#define CP_EXEC_CS 0x33
#define THREADS 4

static struct msm_submit request_for(u64 entry, u64 command)
{
	return (struct msm_submit){
		.flags = MSM_PIPE_3D0, .nr_bos = 1, .nr_cmds = 1, .bos = entry, .cmds = command
	};
}

/* Each number of ticks, up to 127, has commands of its own. Returns 0 or the error. */
static int try_submit(const struct gpu *gpu, u32 handle, u32 ticks)
{
	const u32 words[8] = { command_packet(CP_EXEC_CS, 4), 0, ticks, 1, 1 };
	struct msm_submit_bo entry = { .flags = MSM_SUBMIT_BO_READ, .handle = handle };
	struct msm_submit_cmd command = {
		.type = MSM_SUBMIT_CMD_BUF,
		.submit_offset = ticks * sizeof(words),
		.size = 5 * sizeof(u32),
	};
	struct msm_submit submit = request_for((uintptr_t)&entry, (uintptr_t)&command);

	memcpy(gpu->words + ticks * ARRAY_SIZE(words), words, sizeof(words));
	if (ioctl(gpu->fd, MSM_IOCTL_GEM_SUBMIT, &submit))
		return errno;
	MUST(submit.fence && submit.nr_cmds == 1 && submit.cmds == (uintptr_t)&command);
	await_fence(gpu, submit.fence);
	return 0;
}

static void submit(const struct gpu *gpu, u32 ticks)
{
	MUST(!try_submit(gpu, gpu->handle, ticks));
}

static void *submit_often(void *gpu)
{
	for (int i = 0; i < 25; i++)
		submit(gpu, 1);
	return NULL;
}

static void use_threads(struct gpu *gpu)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		MUST(!pthread_create(&threads[i], NULL, submit_often, gpu));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

/* More files than there are buffers, all under one number, and a duplicate of the last. */
static void reuse_files(struct gpu *gpu)
{
	for (int i = 0; i < 20; i++) {
		munmap(gpu->words, 4096);
		close(gpu->fd);
		*gpu = open_gpu();
		submit(gpu, 2);
	}
	gpu->fd = dup(gpu->fd);
	submit(gpu, 3);
}

static void fail_to_submit(struct gpu *gpu)
{
	struct msm_submit wild = request_for(8, 8);
	int other = open("/dev/null", O_RDWR);

	MUST(try_submit(gpu, 999, 4) == EINVAL);
	MUST(ioctl(gpu->fd, MSM_IOCTL_GEM_SUBMIT, &wild) && errno == EFAULT);
	MUST(ioctl(other, MSM_IOCTL_GEM_SUBMIT, &wild) && errno == ENOTTY);
	submit(gpu, 5);
}

static void fork_child(struct gpu *gpu)
{
	int status;

	if (!fork()) {
		struct gpu own = open_gpu();

		submit(gpu, 6);
		submit(&own, 7);
		_exit(0);
	}
	MUST(wait(&status) > 0 && !status);
	submit(gpu, 8);
}

/* The pipe takes the number of whatever we did not open ourselves, and must stay empty. */
static void close_other_files(struct gpu *gpu)
{
	int ends[2];
	char byte;

	MUST(!pipe2(ends, O_NONBLOCK));
	for (int fd = 3; fd < 32; fd++)
		if (fd != gpu->fd && fd != ends[0])
			MUST(dup2(ends[1], fd) == fd);
	usleep(100000);
	submit(gpu, 9);
	MUST(read(ends[0], &byte, 1) < 0 && errno == EAGAIN);
}

/* With other_driver.c preloaded. That driver's file takes the number of one that had a bracket. */
static void change_driver(struct gpu *gpu)
{
	struct msm_param size = { .param = MSM_PARAM_VA_SIZE, .value = UINT32_MAX };
	struct msm_submit_cmd command = { 0 };
	struct msm_submit_bo entry = { 0 };
	struct msm_submit request = request_for((uintptr_t)&entry, (uintptr_t)&command);
	int msm = dup(gpu->fd);

	submit(gpu, 12);
	MUST(dup2(open("/dev/zero", O_RDWR), gpu->fd) == gpu->fd);
	MUST(!ioctl(gpu->fd, MSM_IOCTL_GET_PARAM, &size) && size.value == UINT32_MAX);
	MUST(!ioctl(gpu->fd, MSM_IOCTL_GEM_SUBMIT, &request));
	MUST(dup2(msm, gpu->fd) == gpu->fd);
	submit(gpu, 13);
}

int main(int argc, char **argv)
{
	struct gpu gpu = open_gpu();

	if (argc == 4) {
		for (long i = 0; i < strtol(argv[3], NULL, 10); i++)
			submit(&gpu, strtoul(argv[1 + i % 2], NULL, 10) % 128);
		return 0;
	}
	if (argc == 2 && !strcmp(argv[1], "other-driver")) {
		change_driver(&gpu);
		return 0;
	}
	if (argc != 1)
		errx(2, "usage: odd-client [TICKS OTHER_TICKS SUBMITS | other-driver]");
	use_threads(&gpu);
	reuse_files(&gpu);
	fail_to_submit(&gpu);
	fork_child(&gpu);
	close_other_files(&gpu);
	execlp(argv[0], argv[0], "10", "11", "2", NULL);
	err(1, "cannot execute %s", argv[0]);
}
