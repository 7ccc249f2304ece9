/* SPDX-License-Identifier: MIT */
/* The module's interface with no library in between, on a simulator loaded with workload=none. */
#ifndef TESTS_GUEST_IOCTLS_H
#define TESTS_GUEST_IOCTLS_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../../kernel/uapi/perfcntr.h"
#include "../../unit/check.h"

#define SIM_PARAMETERS "/sys/module/perfcntr_sim/parameters/"

static inline int call(int fd, unsigned long request, void *args)
{
	return ioctl(fd, request, args) ? -errno : 0;
}

static inline int open_device(void)
{
	int fd = open("/dev/perfcntr0", O_RDWR | O_CLOEXEC);

	assert_true(fd >= 0);
	return fd;
}

static inline void inject(const char *fault)
{
	int fd = open(SIM_PARAMETERS "inject", O_WRONLY);

	assert_int_equal(write(fd, fault, strlen(fault)), strlen(fault));
	close(fd);
}

static inline uint64_t read_number(const char *path)
{
	char text[32] = "";
	int fd = open(path, O_RDONLY);

	assert_true(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return strtoull(text, NULL, 10);
}

static inline struct perfcntr_ioc_group find_group(int device, const char *name)
{
	struct perfcntr_ioc_group group = { 0 };

	for (;; group.index++) {
		assert_ok(call(device, PERFCNTR_IOC_GET_GROUP, &group));
		if (!strcmp(group.name, name))
			return group;
	}
}

static inline struct perfcntr_ioc_counter counter(int device, const char *group, uint32_t id)
{
	return (struct perfcntr_ioc_counter){ find_group(device, group).index, id, 0, 0 };
}

/* Returns the claim's fd, or a negative errno value. */
static inline int claim(int device, struct perfcntr_ioc_counter *counters, uint32_t count,
			uint32_t flags)
{
	struct perfcntr_ioc_claim args = { (uintptr_t)counters, count, flags, 0, 0 };
	int err = call(device, PERFCNTR_IOC_CLAIM, &args);

	return err ? err : args.fd;
}

static inline int claim_one(int device, const char *group, uint32_t id)
{
	struct perfcntr_ioc_counter wanted = counter(device, group, id);
	int fd = claim(device, &wanted, 1, 0);

	assert_true(fd >= 0);
	return fd;
}

static inline struct perfcntr_ioc_value read_one(int claim_fd)
{
	struct perfcntr_ioc_value value = { 0 };
	struct perfcntr_ioc_read args = { .values_ptr = (uintptr_t)&value, .num_values = 1 };

	assert_ok(call(claim_fd, PERFCNTR_IOC_READ, &args));
	return value;
}

static inline struct perfcntr_ioc_ring *start_stream(int claim_fd, uint64_t period_ns,
						     uint32_t capacity, uint32_t watermark)
{
	struct perfcntr_ioc_stream args = { period_ns, capacity, watermark, 0, 0 };
	void *ring;

	assert_ok(call(claim_fd, PERFCNTR_IOC_START_STREAM, &args));
	ring = mmap(NULL, args.map_size, PROT_READ | PROT_WRITE, MAP_SHARED, claim_fd, 0);
	assert_true(ring != MAP_FAILED);
	return ring;
}

static inline const struct perfcntr_ioc_record *record_at(const struct perfcntr_ioc_ring *ring,
							  uint32_t n)
{
	return (const void *)((const char *)ring + ring->data_offset +
			      (size_t)(n % ring->capacity) * ring->record_size);
}

static inline uint32_t ring_head(const struct perfcntr_ioc_ring *ring)
{
	return __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
}

#endif
