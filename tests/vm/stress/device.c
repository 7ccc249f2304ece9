// SPDX-License-Identifier: MIT
/* The ioctls and the simulator's controls, as the scenarios use them. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "stress.h"

uint32_t below(uint32_t limit)
{
	return random() % limit;
}

int or_errno(long result)
{
	return result < 0 ? -errno : (int)result;
}

int load_module(const char *file, const char *parameters)
{
	int err, fd = or_errno(open(file, O_RDONLY));

	if (fd < 0)
		return fd;
	err = or_errno(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return err;
}

int unload_module(const char *name)
{
	return or_errno(syscall(SYS_delete_module, name, O_NONBLOCK));
}

int load_simulator(void)
{
	return load_module("perfcntr-sim.ko", "chip=a630 workload=none");
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	require(write(fd, text, strlen(text)) == (ssize_t)strlen(text));
	close(fd);
}

void inject(const char *format, ...)
{
	char fault[80];
	va_list args;

	va_start(args, format);
	vsnprintf(fault, sizeof(fault), format, args);
	va_end(args);
	write_file("/sys/module/perfcntr_sim/parameters/inject", fault);
}

int request(int fd, unsigned long number, void *args)
{
	return or_errno(ioctl(fd, number, args));
}

int open_gpu(void)
{
	return or_errno(open("/dev/perfcntr0", O_RDWR));
}

uint32_t group_index(int device, const char *name)
{
	for (struct perfcntr_ioc_group group = { 0 };; group.index++) {
		require(!request(device, PERFCNTR_IOC_GET_GROUP, &group));
		if (!strcmp(group.name, name))
			return group.index;
	}
}

int reserve(int device, struct perfcntr_ioc_counter *counters, uint32_t count, uint32_t flags)
{
	struct perfcntr_ioc_claim args = { (uintptr_t)counters, count, flags, 0, 0 };

	return request(device, PERFCNTR_IOC_CLAIM, &args) ?: args.fd;
}

int reserve_sp(int device, uint32_t id, uint32_t flags)
{
	struct perfcntr_ioc_counter counter = { group_index(device, "SP"), id, 0, 0 };
	int claim = reserve(device, &counter, 1, flags);

	require(claim >= 0);
	return claim;
}

int read_claim(int claim, struct perfcntr_ioc_value *values, uint32_t count)
{
	struct perfcntr_ioc_read args = { .values_ptr = (uintptr_t)values, .num_values = count };

	return request(claim, PERFCNTR_IOC_READ, &args);
}

int stream_map(int claim, struct stream *stream)
{
	void *ring = mmap(NULL, stream->size, PROT_READ | PROT_WRITE, MAP_SHARED, claim, 0);

	stream->ring = ring == MAP_FAILED ? NULL : ring;
	return stream->ring ? 0 : -errno;
}

int stream_start(int claim, uint64_t period_ns, uint32_t capacity, struct stream *stream)
{
	struct perfcntr_ioc_stream args = { period_ns, capacity, capacity / 2, 0, 0 };
	int err = request(claim, PERFCNTR_IOC_START_STREAM, &args);

	*stream = (struct stream){ .size = args.map_size };
	return err ?: stream_map(claim, stream);
}

const struct perfcntr_ioc_record *stream_record(const struct stream *stream, uint32_t number)
{
	const struct perfcntr_ioc_ring *ring = stream->ring;

	return (const void *)((const char *)ring + ring->data_offset +
			      (size_t)(number % ring->capacity) * ring->record_size);
}

unsigned int count_holders(int device)
{
	unsigned int holders = 0;

	for (struct perfcntr_ioc_group group = { 0 };
	     !request(device, PERFCNTR_IOC_GET_GROUP, &group); group.index++) {
		for (uint32_t i = 0; i < group.num_slots; i++) {
			struct perfcntr_ioc_slot slot = { .group = group.index, .slot = i };

			require(!request(device, PERFCNTR_IOC_GET_SLOT, &slot));
			require(slot.num_holders || !(slot.flags & PERFCNTR_IOC_SLOT_LIVE));
			holders += slot.num_holders;
		}
	}
	return holders;
}

void require_exact_count(int claim, uint32_t sp_id)
{
	const unsigned long long events = 5000000123;
	struct perfcntr_ioc_value before, after;

	require(!read_claim(claim, &before, 1));
	inject("count SP %u %llu", sp_id, events);
	require(!read_claim(claim, &after, 1));
	require(before.status == PERFCNTR_IOC_COUNTING && after.gaps == before.gaps);
	require(after.total - before.total == events);
}
