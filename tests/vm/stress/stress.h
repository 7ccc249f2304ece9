/* SPDX-License-Identifier: MIT */
/*
 * Abuse of the module's interface, in a guest. It uses neither the library nor cmocka, so that it
 * can also be built as a static 32-bit program.
 */
#ifndef TESTS_STRESS_H
#define TESTS_STRESS_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../../kernel/uapi/perfcntr.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PAGE_BYTES ((size_t)4096)
#define MILLISECOND 1000000ULL

#define require(condition)                                                                    \
	do {                                                                                  \
		if (!(condition)) {                                                           \
			fprintf(stderr, "%s:%d: failed: %s (errno %d)\n", __FILE__, __LINE__, \
				#condition, errno);                                           \
			_exit(1);                                                             \
		}                                                                             \
	} while (0)

struct stream {
	struct perfcntr_ioc_ring *ring;
	size_t size;
};

/* device.c. Functions that return an int give a negative errno value on failure. */
uint32_t below(uint32_t limit);
int or_errno(long result);
int load_module(const char *file, const char *parameters);
int unload_module(const char *name);
/* An a630 on which only injected events happen. */
int load_simulator(void);
void write_file(const char *path, const char *text);
__attribute__((format(printf, 1, 2))) void inject(const char *format, ...);
int request(int fd, unsigned long number, void *args);
int open_gpu(void);
uint32_t group_index(int device, const char *name);
int reserve(int device, struct perfcntr_ioc_counter *counters, uint32_t count, uint32_t flags);
/* Returns a claim on one countable of SP. */
int reserve_sp(int device, uint32_t id, uint32_t flags);
int read_claim(int claim, struct perfcntr_ioc_value *values, uint32_t count);
int stream_start(int claim, uint64_t period_ns, uint32_t capacity, struct stream *stream);
int stream_map(int claim, struct stream *stream);
const struct perfcntr_ioc_record *stream_record(const struct stream *stream, uint32_t number);
unsigned int count_holders(int device);
void require_exact_count(int claim, uint32_t sp_id);

/* The scenarios. Each begins and ends with perfcntr.ko and the simulator loaded. */
void crowd(unsigned long rounds);
void fuzz(unsigned long calls);
void faults(unsigned long later_stride);
void outputs(unsigned long unused);

#endif
