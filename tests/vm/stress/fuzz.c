// SPDX-License-Identifier: MIT
/*
 * Random ioctls: plausible arguments with a few words spoiled, at good and bad addresses, on a
 * changing set of files, while the rings are scribbled on. A bystander's counts must stay exact.
 */
#include <poll.h>

#include "stress.h"

#define FILES 8
#define BYSTANDER_ID 1
#define BUFFER_BYTES (2 * PAGE_BYTES)

#define pick(array) ((array)[below(ARRAY_SIZE(array))])

static const unsigned int requests[] = {
	PERFCNTR_IOC_GET_DEVICE,   PERFCNTR_IOC_GET_GROUP,    PERFCNTR_IOC_GET_SLOT,
	PERFCNTR_IOC_CLAIM,	   PERFCNTR_IOC_HOLD_SYSPROF, PERFCNTR_IOC_READ,
	PERFCNTR_IOC_RELEASE,	   PERFCNTR_IOC_GET_PENDING,  PERFCNTR_IOC_COMMIT,
	PERFCNTR_IOC_START_STREAM, PERFCNTR_IOC_STOP_STREAM,
};

/* Nothing between 1024 and 2^24: rings of many megabytes would only spend time on clearing. */
static const uint32_t edges[] = {
	0, 1, 2, 3, 14, 15, 23, 24, 255, 256, 257, 1024, 1 << 24, INT32_MAX, 1U << 31, UINT32_MAX,
};

union arguments {
	struct perfcntr_ioc_slot slot;
	struct perfcntr_ioc_claim claim;
	struct perfcntr_ioc_sysprof sysprof;
	struct perfcntr_ioc_read read;
	struct perfcntr_ioc_pending pending;
	struct perfcntr_ioc_commit commit;
	struct perfcntr_ioc_stream stream;
	uint64_t pointer; /* of those that have one */
	uint32_t words[64];
};

/* A writable buffer, then a page with no access, then one that is read-only. */
static char *buffer;
static struct stream stream;
static int device, first_file;

static uint64_t hostile_address(void)
{
	uint64_t end = (uintptr_t)buffer + BUFFER_BYTES;
	const uint64_t addresses[] = {
		0,
		end,
		end - 1 - below(32),
		end + PAGE_BYTES,
		(uintptr_t)stream.ring,
		0xffffffff81000000, /* the kernel's text */
		0xffff888000100000, /* its map of all memory */
		1ULL << 47,
		UINT64_MAX - below(16),
	};

	return pick(addresses);
}

static void make_plausible(union arguments *args, unsigned int number)
{
	struct perfcntr_ioc_counter *counters = (void *)buffer;

	memset(args, 0, sizeof(*args));
	switch (number) {
	case PERFCNTR_IOC_GET_GROUP:
	case PERFCNTR_IOC_GET_SLOT:
		args->slot = (struct perfcntr_ioc_slot){ .group = below(17), .slot = below(26) };
		break;
	case PERFCNTR_IOC_CLAIM:
		args->claim.num_counters = below(8) ? 1 + below(2) : below(40);
		args->claim.flags = below(2);
		for (uint32_t i = 0; i < args->claim.num_counters; i++)
			counters[i] = (struct perfcntr_ioc_counter){ below(16), below(8), 0, 0 };
		break;
	case PERFCNTR_IOC_HOLD_SYSPROF:
		args->sysprof.drm_fd = (int)below(first_file + FILES);
		break;
	case PERFCNTR_IOC_READ:
		args->read.num_values = 1 + below(2);
		break;
	case PERFCNTR_IOC_GET_PENDING:
		args->pending.num_writes = below(8);
		break;
	case PERFCNTR_IOC_COMMIT:
		args->commit.token = ((union arguments *)(buffer + PAGE_BYTES))->pending.token;
		break;
	case PERFCNTR_IOC_START_STREAM:
		args->stream.period_ns =
			below(32) ? 200 * MILLISECOND : 100000 * (1ULL + below(99));
		args->stream.capacity = 1U << below(7);
		args->stream.watermark = 1 + below(args->stream.capacity);
		break;
	default:
		break;
	}
}

static unsigned int spoil_request(unsigned int number)
{
	switch (below(32)) {
	case 0:
		return _IOC(below(4), PERFCNTR_IOC_MAGIC, below(32), _IOC_SIZE(number));
	case 1:
		return _IOC(_IOC_DIR(number), PERFCNTR_IOC_MAGIC, _IOC_NR(number), below(256));
	case 2:
		return number | _IOC_SIZEMASK << _IOC_SIZESHIFT;
	default:
		return number;
	}
}

static bool is_documented(int err)
{
	static const int errors[] = { 0,      E2BIG,   EBADF,  EBUSY,  EEXIST, EFAULT,
				      EINVAL, ENODATA, ENOENT, ENOTTY, ERANGE, EUSERS };

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (err == -errors[i])
			return true;
	return false;
}

/* Claims and streams come and go less often than they are used. */
static int pick_request(void)
{
	for (;;) {
		int index = (int)below(ARRAY_SIZE(requests));
		unsigned int number = requests[index];
		bool ends = number == PERFCNTR_IOC_RELEASE || number == PERFCNTR_IOC_STOP_STREAM;

		if (!below(ends ? 64 : number == PERFCNTR_IOC_CLAIM ? 12 : 1))
			return index;
	}
}

/* Returns the index of the request if it succeeded, or -1. */
static int call_once(void)
{
	union arguments *args = (void *)(buffer + PAGE_BYTES), made;
	int err, index = pick_request();
	unsigned int number = requests[index], spoiled = spoil_request(number);
	bool for_device = _IOC_NR(number) < _IOC_NR(PERFCNTR_IOC_READ);
	int fd = for_device == !!below(32) ? device : first_file + (int)below(FILES);

	make_plausible(&made, number);
	while (!below(3))
		made.words[below(_IOC_SIZE(number) / 4 + 1)] = pick(edges);
	if (number == PERFCNTR_IOC_CLAIM || number == PERFCNTR_IOC_READ ||
	    number == PERFCNTR_IOC_GET_PENDING)
		made.pointer = below(4) ? (uintptr_t)buffer : hostile_address();
	*args = made;
	if (!below(16))
		args = (void *)(uintptr_t)hostile_address(); /* NOLINT(performance-no-int-to-ptr) */

	err = request(fd, spoiled, args);
	require(is_documented(err));
	if (!err && _IOC_NR(spoiled) == _IOC_NR(PERFCNTR_IOC_CLAIM)) {
		/* A new claim takes the lowest free number. Keep one free among our files. */
		close(first_file + FILES);
		close(first_file + (int)below(FILES));
	}
	return err || spoiled != number ? -1 : index;
}

static void abuse_a_ring(void)
{
	struct pollfd file = { .fd = first_file + (int)below(FILES), .events = POLLIN };
	struct stream next = { .size = below(8) ? PAGE_BYTES : 64 * PAGE_BYTES };

	if (!stream_map(file.fd, &next)) {
		if (stream.ring)
			munmap(stream.ring, stream.size);
		stream = next;
	}
	for (int i = 0; stream.ring && i < 16; i++)
		((uint32_t *)stream.ring)[below(64)] = below(2) ? pick(edges) : random();
	poll(&file, 1, 0);
}

void fuzz(unsigned long calls)
{
	unsigned long successes[ARRAY_SIZE(requests)] = { 0 }, scribbles = 0;
	int bystander;

	buffer = mmap(NULL, BUFFER_BYTES + 2 * PAGE_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(!mprotect(buffer + BUFFER_BYTES, PAGE_BYTES, PROT_NONE));
	require(!mprotect(buffer + BUFFER_BYTES + PAGE_BYTES, PAGE_BYTES, PROT_READ));
	device = open_gpu();
	bystander = reserve_sp(device, BYSTANDER_ID, 0);
	first_file = bystander + 1;

	for (unsigned long i = 0; i < calls; i++) {
		int index = call_once();

		if (index >= 0)
			successes[index]++;
		if (i % 256 == 0) {
			abuse_a_ring();
			scribbles += stream.ring != NULL;
		}
		if (i % 4096 == 0)
			require_exact_count(bystander, BYSTANDER_ID);
	}

	if (stream.ring)
		munmap(stream.ring, stream.size);
	for (int fd = device; fd <= first_file + FILES; fd++)
		close(fd);
	/* It can succeed only with a DRM file. */
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		if (requests[i] != PERFCNTR_IOC_HOLD_SYSPROF)
			printf("successes_of_%#x %lu\n", _IOC_NR(requests[i]), successes[i]);
	printf("scribbles %lu\n", scribbles);
}
