// SPDX-License-Identifier: MIT
/* Fails the first allocation or user copy of an operation, then the second, and so on. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "stress.h"

#define DEBUGFS "/sys/kernel/debug/"
#define HELD_ID 1
#define NEW_ID 2

/* Only loading has more: the same few, for each countable's file in sysfs. */
#define ALWAYS_TRIED 100

static unsigned long stride;
static int fail_nth, device, claim, pmu_type;
static struct perfcntr_ioc_counter wanted;

static void arm(unsigned int nth)
{
	char text[16];
	int length = snprintf(text, sizeof(text), "%u", nth);

	/* The copy of the text may itself be what an earlier setting fails. */
	while (write(fail_nth, text, length) != length)
		require(errno == EFAULT);
}

/* Disarms, and tells whether the fault had been reached. */
static bool fault_was_injected(void)
{
	char text[16];
	bool injected = pread(fail_nth, text, sizeof(text), 0) > 0 && text[0] == '0';

	arm(0);
	return injected;
}

static int closing(int fd)
{
	return fd < 0 ? fd : close(fd);
}

static int try_open(void)
{
	return closing(open_gpu());
}

static int try_describe(void)
{
	struct perfcntr_ioc_device gpu = { 0 };
	struct perfcntr_ioc_group group = { 0 };
	struct perfcntr_ioc_slot slot = { 0 };
	int err = request(device, PERFCNTR_IOC_GET_DEVICE, &gpu);

	err = err ?: request(device, PERFCNTR_IOC_GET_GROUP, &group);
	return err ?: request(device, PERFCNTR_IOC_GET_SLOT, &slot);
}

static int try_claim(void)
{
	return closing(reserve(device, &wanted, 1, 0));
}

static int try_read(void)
{
	struct perfcntr_ioc_value value;

	return read_claim(claim, &value, 1);
}

static int try_ring_programming(void)
{
	struct perfcntr_ioc_write write;
	struct perfcntr_ioc_pending pending = { .writes_ptr = (uintptr_t)&write, .num_writes = 1 };
	struct perfcntr_ioc_commit commit = { 0 };
	int fd = reserve(device, &wanted, 1, PERFCNTR_IOC_CLAIM_RING);
	int err = fd < 0 ? fd : request(fd, PERFCNTR_IOC_GET_PENDING, &pending);

	commit.token = pending.token;
	err = err ?: request(fd, PERFCNTR_IOC_COMMIT, &commit);
	closing(fd);
	return err;
}

static int try_stream(void)
{
	struct stream stream;
	int fd = reserve(device, &wanted, 1, 0);
	int err = fd < 0 ? fd : stream_start(fd, 10 * MILLISECOND, 256, &stream);

	if (!err)
		munmap(stream.ring, stream.size);
	closing(fd);
	return err;
}

static int try_perf(void)
{
	struct perf_event_attr attr = { .type = pmu_type, .size = sizeof(attr) };

	return closing(or_errno(syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0)));
}

static void check_device(void)
{
	require(count_holders(device) == 1);
	require_exact_count(claim, HELD_ID);
}

static void unload_if_loaded(void)
{
	int err = unload_module("perfcntr_sim");

	require(!err || err == -ENOENT);
	require(open_gpu() == -ENOENT);
}

static void fail_each_step(const char *name, int (*operation)(void), void (*check)(void))
{
	unsigned int failures = 0;

	for (unsigned int nth = 1;; nth += nth < ALWAYS_TRIED ? 1 : stride) {
		bool injected;
		int err;

		arm(nth);
		err = operation();
		injected = fault_was_injected();
		check();
		if (!injected) {
			require(!err);
			break;
		}
		/* Parts of the kernel report a lack of memory in their own ways. */
		require(!err || err == -ENOMEM || err == -EFAULT || operation == load_simulator);
		failures += err != 0;
	}
	printf("%s %u\n", name, failures);
}

static int read_pmu_type(void)
{
	int fd = open("/sys/bus/event_source/devices/adreno/type", O_RDONLY);
	char text[16] = "";

	require(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return (int)strtol(text, NULL, 10);
}

void faults(unsigned long later_stride)
{
	stride = later_stride;
	write_file(DEBUGFS "failslab/ignore-gfp-wait", "N");
	write_file(DEBUGFS "failslab/verbose", "0");
	write_file(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N");
	write_file(DEBUGFS "fail_page_alloc/ignore-gfp-highmem", "N");
	write_file(DEBUGFS "fail_page_alloc/min-order", "0");
	write_file(DEBUGFS "fail_page_alloc/verbose", "0");
	write_file(DEBUGFS "fail_usercopy/verbose", "0");
	/* Our own page faults must not use the faults up. */
	require(!mlockall(MCL_CURRENT));
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	pmu_type = read_pmu_type();
	device = open_gpu();
	claim = reserve_sp(device, HELD_ID, 0);
	wanted = (struct perfcntr_ioc_counter){ group_index(device, "SP"), NEW_ID, 0, 0 };

	fail_each_step("open", try_open, check_device);
	fail_each_step("describe", try_describe, check_device);
	fail_each_step("claim", try_claim, check_device);
	fail_each_step("read", try_read, check_device);
	fail_each_step("ring_programming", try_ring_programming, check_device);
	fail_each_step("stream", try_stream, check_device);
	fail_each_step("perf", try_perf, check_device);
	close(claim);
	close(device);

	unload_if_loaded();
	fail_each_step("load", load_simulator, unload_if_loaded);
	require(!load_simulator());
}
