// SPDX-License-Identifier: MIT
/*
 * 64 processes reserve, read, stream, map and get killed while the GPU counts, sleeps, resets and
 * disappears. Each countable gains only multiples of its own odd step, and a shared ledger says how
 * much, so that each worker can check every total that it sees.
 */
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "stress.h"

#define WORKERS 64
#define MAX_BATCH 4
#define IDS 28
#define UNCOUNTED_ID 40

/* More countables than the a630 has slots for, so that some claims are refused. */
static struct {
	const char *name;
	uint32_t ids, slots, index;
} groups[] = { { "SP", IDS, 24, 0 }, { "TP", 4, 12, 0 }, { "VSC", 3, 2, 0 } };

static struct ledger {
	/* An injection is added to @begun before it is made, and to @done after. */
	struct account {
		_Atomic uint64_t begun, done;
	} accounts[ARRAY_SIZE(groups)][IDS];
	_Atomic unsigned long exact, gaps, records, refusals, removals_seen;
} * ledger;

struct batch {
	int claim;
	uint32_t size;
	struct account *accounts[MAX_BATCH];
};

/* The values, and bounds on what had been injected when they were read. */
struct reading {
	struct perfcntr_ioc_value values[MAX_BATCH];
	uint64_t least[MAX_BATCH], most[MAX_BATCH];
};

static uint64_t step_of(const struct account *account)
{
	return 1001 + 2 * (account - &ledger->accounts[0][0]);
}

static bool still_there(int err)
{
	require(err >= 0 || err == -ENODEV);
	ledger->removals_seen += err == -ENODEV;
	return err >= 0;
}

static bool take_reading(const struct batch *batch, struct reading *reading)
{
	int err;

	for (uint32_t i = 0; i < batch->size; i++)
		reading->least[i] = batch->accounts[i]->done;
	err = read_claim(batch->claim, reading->values, batch->size);
	for (uint32_t i = 0; i < batch->size; i++)
		reading->most[i] = batch->accounts[i]->begun;
	return still_there(err);
}

static void check_order(const struct batch *batch, const struct perfcntr_ioc_value *first,
			const struct perfcntr_ioc_value *second)
{
	for (uint32_t i = 0; i < batch->size; i++) {
		require(second[i].total >= first[i].total && second[i].gaps >= first[i].gaps);
		require((second[i].total - first[i].total) % step_of(batch->accounts[i]) == 0);
	}
}

static void check_readings(const struct batch *batch, const struct reading *first,
			   const struct reading *second)
{
	check_order(batch, first->values, second->values);
	for (uint32_t i = 0; i < batch->size; i++) {
		const struct perfcntr_ioc_value *from = &first->values[i], *to = &second->values[i];
		uint64_t gain = to->total - from->total;

		require(gain <= second->most[i] - first->least[i]);
		if (from->status == PERFCNTR_IOC_COUNTING && from->gaps == to->gaps) {
			require(gain + first->most[i] >= second->least[i]);
			ledger->exact += gain > 0;
		} else {
			ledger->gaps++;
		}
	}
}

/* Leaves the newest record in the ring, to compare the next one with. */
static void drain(const struct batch *batch, const struct stream *stream)
{
	uint32_t head = __atomic_load_n(&stream->ring->head, __ATOMIC_ACQUIRE);

	for (uint32_t tail = stream->ring->tail; tail + 1 < head; tail++) {
		const struct perfcntr_ioc_record *old = stream_record(stream, tail);
		const struct perfcntr_ioc_record *next = stream_record(stream, tail + 1);

		require(next->time_ns >= old->time_ns);
		check_order(batch, old->values, next->values);
		__atomic_store_n(&stream->ring->tail, tail + 1, __ATOMIC_RELEASE);
		ledger->records++;
	}
}

static void use(const struct batch *batch)
{
	struct pollfd wait = { .fd = batch->claim, .events = POLLIN };
	struct stream stream = { 0 };
	struct reading last, next;

	if (!take_reading(batch, &last))
		return;
	if (below(2)) {
		int err = stream_start(batch->claim, (2 + below(30)) * MILLISECOND, 16, &stream);

		/* Killed workers' streams end a moment after their successors begin. */
		if (err != -EUSERS)
			still_there(err);
	}
	for (uint32_t rounds = below(20); rounds; rounds--) {
		poll(&wait, 1, (int)below(100));
		if (stream.ring)
			drain(batch, &stream);
		if (!take_reading(batch, &next))
			break;
		check_readings(batch, &last, &next);
		last = next;
	}
	if (below(2))
		still_there(request(batch->claim,
				    below(2) ? PERFCNTR_IOC_RELEASE : PERFCNTR_IOC_STOP_STREAM,
				    NULL));
	close(batch->claim);
	if (stream.ring) {
		drain(batch, &stream);
		munmap(stream.ring, stream.size);
	}
}

static void work_once(void)
{
	struct perfcntr_ioc_counter counters[MAX_BATCH];
	struct batch batch = { .size = 1 + below(MAX_BATCH) };
	int device = open_gpu();

	if (device < 0) {
		require(device == -ENOENT || device == -ENODEV);
		usleep(100000);
		return;
	}
	for (uint32_t i = 0; i < batch.size; i++) {
		uint32_t group = below(ARRAY_SIZE(groups)), id = below(groups[group].ids);

		counters[i] = (struct perfcntr_ioc_counter){ groups[group].index, id, 0, 0 };
		batch.accounts[i] = &ledger->accounts[group][id];
	}
	batch.claim = reserve(device, counters, batch.size, 0);
	close(device);
	if (batch.claim == -EBUSY)
		ledger->refusals++;
	else if (still_there(batch.claim))
		use(&batch);
	close(batch.claim);
}

static pid_t spawn(void)
{
	unsigned int seed = random();
	pid_t pid = fork();

	require(pid >= 0);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setpriority(PRIO_PROCESS, 0, 10);
	srandom(seed);
	for (;;)
		work_once();
}

/* A worker that ended by itself has failed a check. */
static void kill_worker(pid_t pid)
{
	int status;

	kill(pid, SIGKILL);
	require(waitpid(pid, &status, 0) == pid);
	require(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void count_something(void)
{
	uint32_t group = below(ARRAY_SIZE(groups)), id = below(groups[group].ids);
	struct account *account = &ledger->accounts[group][id];
	/* Often enough for a carry, or for a whole lap of the low half. */
	unsigned long long events = step_of(account) * (1 + below(below(4) ? 1000 : 10000000));

	account->begun += events;
	inject("count %s %u %llu", groups[group].name, id, events);
	account->done += events;
}

static void disturb(void)
{
	static const char *const faults[] = { "reset", "sleep", "busy" };
	uint32_t group = below(ARRAY_SIZE(groups));

	if (below(4))
		inject("%s", faults[below(ARRAY_SIZE(faults))]);
	else
		inject("steal %s %u %u", groups[group].name, below(groups[group].slots),
		       UNCOUNTED_ID);
	count_something();
	usleep(below(50000));
	inject("wake");
	inject("idle");
}

void crowd(unsigned long rounds)
{
	pid_t workers[WORKERS];
	int device = open_gpu();

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		groups[i].index = group_index(device, groups[i].name);
	close(device);
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	require(ledger != MAP_FAILED);
	for (int i = 0; i < WORKERS; i++)
		workers[i] = spawn();

	for (unsigned long round = 1; round <= rounds; round++) {
		pid_t *victim = &workers[below(WORKERS)];

		for (int i = 0; i < 8; i++)
			count_something();
		kill_worker(*victim);
		*victim = spawn();
		if (!below(4))
			disturb();
		if (round % 50 == 25) {
			require(!unload_module("perfcntr_sim"));
			require(!load_simulator());
		}
		usleep(20000);
	}

	for (int i = 0; i < WORKERS; i++)
		kill_worker(workers[i]);
	printf("exact %lu\ngaps %lu\nrecords %lu\nrefusals %lu\nremovals_seen %lu\n", ledger->exact,
	       ledger->gaps, ledger->records, ledger->refusals, ledger->removals_seen);
}
