// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cost.h"

/* More than a buffer has brackets, since the commands of each are written at its first use. */
#define WARM_UP 1100
/* Enough for many of a profiler's batches. */
#define PARENT_ROUNDS 2000

static int open_counter(pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

	if (fd < 0)
		err(1, "cannot count instructions");
	return fd;
}

static uint64_t read_counter(int fd)
{
	uint64_t count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		err(1, "cannot read a counter");
	return count;
}

static int compare(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void do_nothing(void)
{
}

static uint64_t first_decile(int counter, void (*round)(void), uint32_t rounds)
{
	uint64_t *costs = calloc(rounds, sizeof(*costs)), decile;

	if (!costs)
		err(1, "cannot keep the costs");
	for (uint32_t i = 0; i < rounds; i++) {
		uint64_t before = read_counter(counter);

		round();
		costs[i] = read_counter(counter) - before;
	}
	qsort(costs, rounds, sizeof(*costs), compare);
	decile = costs[rounds / 10];
	free(costs);
	return decile;
}

/* One counter at a time: the kernel switches a thread's counter with the thread, at a cost. */
static uint64_t cost_for(pid_t pid, int cpu, void (*round)(void), uint32_t rounds)
{
	int counter = open_counter(pid, cpu);
	uint64_t cost =
		first_decile(counter, round, rounds) - first_decile(counter, do_nothing, rounds);

	close(counter);
	return cost;
}

static uint64_t cost_for_parent(void (*round)(void))
{
	int counter = open_counter(getppid(), -1);
	uint64_t cost;

	for (uint32_t i = 0; i < PARENT_ROUNDS; i++)
		round();
	cost = read_counter(counter) / PARENT_ROUNDS;
	close(counter);
	return cost;
}

void print_cost(void (*round)(void), uint32_t rounds)
{
	const struct sched_param first = { .sched_priority = 99 };

	for (uint32_t i = 0; i < WARM_UP; i++)
		round();
	fprintf(stderr, "cost parent %" PRIu64 "\n", cost_for_parent(round));
	/* Otherwise the kernel's workers preempt some rounds and not others. */
	if (sched_setscheduler(0, SCHED_FIFO, &first))
		err(1, "cannot run before all other threads");
	fprintf(stderr, "cost thread %" PRIu64 "\n", cost_for(0, -1, round, rounds));
	fprintf(stderr, "cost guest %" PRIu64 "\n", cost_for(-1, 0, round, rounds));
	fprintf(stderr, "cost rounds %u\n", WARM_UP + PARENT_ROUNDS + 2 * rounds);
}
