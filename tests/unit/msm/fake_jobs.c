// SPDX-License-Identifier: MIT
/* One buffer and one job at a time. Request numbers, offsets and packets are written out. */
#include <sys/mman.h>
#include <unistd.h>

#include "../check.h"
#include "fake_jobs.h"

#define BUFFER_BYTES 65536
#define BUFFER_ADDRESS 0x123400000ULL
#define HANDLE 7

static struct {
	u32 *buffer;
	u32 size; /* in words; 0 while there is no buffer */
	bool read_only;
	bool waiting;
	u32 first, end;
} job;

/* The node is a file in memory, so that mmap() works on it. */
void fake_jobs_reset(void)
{
	static int node = -1;

	if (node < 0) {
		node = memfd_create("node", 0);
		assert_ok(ftruncate(node, BUFFER_BYTES));
		job.buffer = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, node, 0);
		assert_true(job.buffer != MAP_FAILED);
	}
	snprintf(fake.node, sizeof(fake.node), "/proc/self/fd/%d", node);
	job.size = 0;
	job.waiting = false;
}

static void store_register(const u32 *payload, u32 pipe)
{
	u64 index = ((payload[1] | (u64)payload[2] << 32) - BUFFER_ADDRESS) / 4;

	assert_true(payload[0] >> 18 == 1 && index < job.first && !job.read_only);
	job.buffer[index] =
		fake.selects_read_as_zero ? 0 : fake_read_select(payload[0] & 0x3ffff, pipe);
}

void fake_jobs_run(void)
{
	u32 pipe = 3;

	if (!job.waiting || fake.now < fake.backlog_until)
		return;
	job.waiting = false;
	for (u32 at = job.first; at < job.end && !fake.drops_jobs;) {
		u32 header = job.buffer[at++];

		if (header >> 28 == 4)
			fake_write_select(header >> 8 & 0x3ffff, pipe, job.buffer[at]);
		else if (header == 0x70970001)
			pipe = job.buffer[at];
		else if (header == 0x703e8003)
			store_register(&job.buffer[at], pipe);
		else
			assert_true(header == 0x70268000 || header == 0x70928000);
		at += header & 0x7f;
	}
	assert_int_equal(pipe, 3);
}

static void submit(const u32 *words)
{
	const u32 *command;

	memcpy(&command, words + 6, sizeof(command));
	job.first = words[3] ? command[2] / 4 : 0;
	job.end = words[3] ? job.first + command[3] / 4 : 0;
	assert_true(job.end <= job.size && !job.waiting);
	job.waiting = true;
	fake.jobs++;
	fake_use_gpu();
}

static int wait_for_fence(const u32 *words)
{
	u64 timeout[2], until;

	memcpy(timeout, words + 2, sizeof(timeout));
	until = min(timeout[0] * NSEC_PER_SEC + timeout[1],
		    max(fake.backlog_until, fake.now + 1000));
	if (job.waiting && until > fake.now)
		fake_pass(until - fake.now, true);
	return job.waiting ? -ETIMEDOUT : 0;
}

int fake_jobs_ioctl(unsigned long request, void *arg)
{
	u32 *words = arg;
	u64 value;

	switch (request & 0xffff) {
	case 0x6442: /* a new buffer */
		assert_true(!job.size && words[0] <= BUFFER_BYTES);
		job.size = words[0] / 4;
		job.read_only = words[2] & 2;
		words[3] = HANDLE;
		return 0;
	case 0x6443: /* its offset in the file, or its address */
		value = words[1] ? BUFFER_ADDRESS : 0;
		memcpy(words + 2, &value, sizeof(value));
		return 0;
	case 0x6409: /* its end */
		assert_int_equal(words[0], HANDLE);
		job.size = 0;
		job.waiting = false;
		return 0;
	case 0x6446:
		submit(words);
		return 0;
	case 0x6447:
		return wait_for_fence(words);
	case 0x644a: /* a new submit queue */
		fake.priority = words[1];
		return 0;
	}
	fail_msg("unknown request %#lx", request);
	return -EINVAL;
}
