// SPDX-License-Identifier: MIT
/* Runs in a guest, on chip=a630 workload=none. */
#include <poll.h>

#include "ioctls.h"

#define US 1000ULL
#define MS 1000000ULL

static int device;

struct stream {
	int fd;
	struct perfcntr_ioc_ring *ring;
};

static struct stream stream_of(uint32_t id, uint64_t period, uint32_t capacity, uint32_t watermark)
{
	int fd = claim_one(device, "SP", id);

	return (struct stream){ fd, start_stream(fd, period, capacity, watermark) };
}

/* Stops it, checks every record, and returns what was counted. */
static uint64_t finish(struct stream stream, uint64_t *lost)
{
	const struct perfcntr_ioc_record *first = record_at(stream.ring, 0), *last = first;

	assert_ok(call(stream.fd, PERFCNTR_IOC_STOP_STREAM, NULL));
	assert_ok(call(stream.fd, PERFCNTR_IOC_RELEASE, NULL));
	close(stream.fd);
	*lost = 0;
	for (uint32_t n = 1; n < ring_head(stream.ring); n++) {
		const struct perfcntr_ioc_record *record = record_at(stream.ring, n);

		assert_true(record->time_ns > last->time_ns);
		assert_true(record->values[0].total >= last->values[0].total);
		assert_int_equal(record->values[0].gaps, first->values[0].gaps);
		*lost += record->lost;
		last = record;
	}
	return last->values[0].total - first->values[0].total;
}

static void sixteen_clients_agree_on_a_burst(void **state)
{
	struct stream streams[16];
	uint64_t lost;

	for (uint64_t i = 0; i < 16; i++)
		streams[i] = stream_of(4 + i % 2, (i * i + 1) * 100 * US, 65536, 1000);
	usleep(50000);
	inject("count SP 4 0x300000001");
	inject("count SP 5 999");
	usleep(50000);
	for (int i = 0; i < 16; i++)
		assert_int_equal(finish(streams[i], &lost), i % 2 ? 999 : 0x300000001);
}

static void overflow_says_how_many_were_lost(void **state)
{
	struct stream stream = stream_of(6, MS, 8, 4);
	uint64_t lost, periods;

	usleep(200000);
	inject("count SP 6 31337");
	assert_int_equal(finish(stream, &lost), 31337);
	assert_int_equal(ring_head(stream.ring), 8);
	periods = (record_at(stream.ring, 7)->time_ns - record_at(stream.ring, 0)->time_ns) / MS;
	assert_in_range(6 + lost, 7, periods);
	assert_true(record_at(stream.ring, 7)->lost > 0);
}

static void poll_waits_for_the_watermark(void **state)
{
	struct stream stream = stream_of(7, 30 * MS, 64, 5);
	struct stream slow = stream_of(7, 3600000 * MS, 64, 2);
	struct pollfd fds[] = { { stream.fd, POLLIN, 0 }, { slow.fd, POLLIN, 0 } };

	assert_int_equal(poll(fds, 2, 30000), 1);
	assert_int_equal(fds[0].revents, POLLIN);
	assert_true(ring_head(stream.ring) >= 5);
	assert_ok(call(stream.fd, PERFCNTR_IOC_RELEASE, NULL));
	assert_ok(call(slow.fd, PERFCNTR_IOC_RELEASE, NULL));
}

static int try_stream(int fd, uint64_t period, uint32_t capacity, uint32_t watermark)
{
	return call(fd, PERFCNTR_IOC_START_STREAM,
		    &(struct perfcntr_ioc_stream){ period, capacity, watermark, 0, 0 });
}

static void limits_are_refused(void **state)
{
	int fds[65];

	for (int i = 0; i < 65; i++)
		fds[i] = claim_one(device, "SP", 8);
	assert_true(mmap(NULL, 4096, PROT_READ, MAP_SHARED, fds[0], 0) == MAP_FAILED);
	assert_int_equal(try_stream(fds[0], 99999, 64, 1), -ERANGE);
	assert_int_equal(try_stream(fds[0], MS, 63, 1), -ERANGE);
	assert_int_equal(try_stream(fds[0], MS, 1U << 31, 1), -ERANGE);
	assert_int_equal(try_stream(fds[0], MS, 64, 65), -ERANGE);
	for (int i = 0; i < 65; i++)
		assert_int_equal(try_stream(fds[i], 1000 * MS, 64, 1), i < 64 ? 0 : -EUSERS);
	assert_int_equal(try_stream(fds[0], MS, 64, 1), -EEXIST);
	assert_true(mmap(NULL, 1 << 20, PROT_READ, MAP_SHARED, fds[0], 0) == MAP_FAILED);
	for (int i = 0; i < 65; i++)
		close(fds[i]);
}

static void a_ring_is_charged_to_its_owner(void **state)
{
	const char *usage = getenv("MEMORY_CURRENT");
	uint64_t before, records = 1 << 19, bytes = records * 32;
	struct stream stream;

	if (!usage) {
		skip();
		return;
	}
	before = read_number(usage);
	stream = stream_of(9, 1000 * MS, records, 1);
	/* The cgroup's figure is rounded, and other memory comes and goes. */
	assert_in_range(read_number(usage) - before, bytes * 3 / 4, bytes * 5 / 4);
	assert_ok(call(stream.fd, PERFCNTR_IOC_RELEASE, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ring_is_charged_to_its_owner),
		cmocka_unit_test(sixteen_clients_agree_on_a_burst),
		cmocka_unit_test(overflow_says_how_many_were_lost),
		cmocka_unit_test(poll_waits_for_the_watermark),
		cmocka_unit_test(limits_are_refused),
	};

	device = open_device();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
