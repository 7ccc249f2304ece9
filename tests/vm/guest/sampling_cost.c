// SPDX-License-Identifier: MIT
/* The guest's half of bench_sampling.py. Under -icount, a nanosecond is an instruction. */
#include <time.h>

#include "ioctls.h"

#define BATCHES 101
#define CALLS 20

static int claim_many(uint32_t count)
{
	static const char *const groups[] = { "SP", "TP", "UCHE", "CP", "PC", "RB", "VFD", "SP" };
	struct perfcntr_ioc_counter wanted[64];
	int device = open_device();

	for (uint32_t i = 0; i < count; i++)
		wanted[i] = counter(device, groups[i / 8], i % 8 + (i >= 56 ? 8 : 0));
	return claim(device, wanted, count, 0);
}

/* Prints register reads, and the samples of 64 counters that all @clients got from them. */
static void count_reads(int clients)
{
	struct perfcntr_ioc_ring *ring = start_stream(claim_many(64), 100000, 4096, 200);
	uint64_t reads;
	uint32_t head;

	for (int i = 1; i < clients; i++)
		start_stream(claim_many(64), 100000, 4096, 200);
	reads = read_number(SIM_PARAMETERS "reads");
	head = ring_head(ring);
	usleep(300000);
	printf("%llu %u\n", (unsigned long long)(read_number(SIM_PARAMETERS "reads") - reads),
	       ring_head(ring) - head);
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* The median leaves out the batches in which a timer fired. */
static int time_ioctl(int fd, unsigned long request, uintptr_t arg)
{
	int costs[BATCHES];

	for (int i = 0; i < BATCHES; i++) {
		struct timespec start, end;

		clock_gettime(CLOCK_MONOTONIC, &start);
		for (int j = 0; j < CALLS; j++)
			assert_ok(ioctl(fd, request, arg));
		clock_gettime(CLOCK_MONOTONIC, &end);
		costs[i] = (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
	}
	qsort(costs, BATCHES, sizeof(costs[0]), compare);
	return costs[BATCHES / 2] / CALLS;
}

/* Prints the cost of our read, of a bare ioctl with the same register reads, and with none. */
static void time_read(void)
{
	struct perfcntr_ioc_value values[32];
	struct perfcntr_ioc_read args = { .values_ptr = (uintptr_t)values, .num_values = 32 };
	int bare = open("/dev/bare-read", O_RDONLY);

	printf("%d", time_ioctl(claim_many(32), PERFCNTR_IOC_READ, (uintptr_t)&args));
	/* lo, hi and select of each; the enable; lo and hi of the cycle counter. */
	printf(" %d", time_ioctl(bare, _IO('x', 0), 32 * 3 + 3));
	printf(" %d\n", time_ioctl(bare, _IO('x', 0), 0));
}

int main(int argc, char **argv)
{
	if (argc > 1)
		count_reads(atoi(argv[1]));
	else
		time_read();
	return 0;
}
