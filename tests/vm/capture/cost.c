// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cost.h"

/* More than a buffer has brackets, since the commands of each are written at its first use. */
#define WARM_UP 1100
/* Enough for many of a profiler's batches. */
#define PARENT_ROUNDS 2000
#define MAX_SWITCHES 16
#define MAX_ROUNDS 4096

static int open_event(uint32_t type, uint64_t config, pid_t pid, int cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = type, .config = config };
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

	if (fd < 0)
		err(1, "cannot open a counter");
	return fd;
}

static int count_instructions(pid_t pid, int cpu)
{
	return open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, pid, cpu);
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

static uint64_t first_decile(uint64_t *costs, uint32_t count)
{
	qsort(costs, count, sizeof(*costs), compare);
	return costs[count / 10];
}

/* Rounds, by how often the CPU switched tasks in them. */
struct tally {
	uint32_t counts[MAX_SWITCHES];
	uint64_t costs[MAX_SWITCHES][MAX_ROUNDS];
};

static void fill_tally(struct tally *tally, int counter, void (*round)(void), uint32_t rounds)
{
	int switches = open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, -1, 0);

	memset(tally->counts, 0, sizeof(tally->counts));
	for (uint32_t i = 0; i < rounds; i++) {
		uint64_t switched = read_counter(switches), cost = read_counter(counter);

		round();
		cost = read_counter(counter) - cost;
		switched = read_counter(switches) - switched;
		if (switched < MAX_SWITCHES)
			tally->costs[switched][tally->counts[switched]++] = cost;
	}
	close(switches);
}

static void do_nothing(void)
{
}

/* One counter at a time: the kernel switches a thread's counter with the thread, at a cost. */
static void print_costs(const char *name, int counter, void (*round)(void), uint32_t rounds)
{
	static struct tally tally;
	uint64_t looking;

	fill_tally(&tally, counter, do_nothing, rounds);
	looking = first_decile(tally.costs[0], tally.counts[0]);
	fill_tally(&tally, counter, round, rounds);
	for (int i = 0; i < MAX_SWITCHES; i++)
		if (tally.counts[i])
			fprintf(stderr, "cost %s %d %u %" PRIu64 "\n", name, i, tally.counts[i],
				first_decile(tally.costs[i], tally.counts[i]) - looking);
	close(counter);
}

static uint64_t cost_for_parent(void (*round)(void))
{
	int counter = count_instructions(getppid(), -1);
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

	if (rounds > MAX_ROUNDS)
		errx(2, "there can be at most %d rounds", MAX_ROUNDS);
	for (uint32_t i = 0; i < WARM_UP; i++)
		round();
	fprintf(stderr, "cost parent %" PRIu64 "\n", cost_for_parent(round));
	/* Otherwise the kernel's workers preempt some rounds and not others. */
	if (sched_setscheduler(0, SCHED_FIFO, &first))
		err(1, "cannot run before all other threads");
	print_costs("thread", count_instructions(0, -1), round, rounds);
	print_costs("guest", count_instructions(-1, 0), round, rounds);
	fprintf(stderr, "cost rounds %u\n", WARM_UP + PARENT_ROUNDS + 2 * rounds);
}
