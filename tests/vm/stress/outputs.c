// SPDX-License-Identifier: MIT
/*
 * Accounts for every byte that the module hands out. The debug kernel fills fresh stack, heap and
 * pages with patterns, so that a byte which was never set is not zero.
 */
#include "stress.h"

#define EVENTS 0x123456789aULL
#define ID 3

static bool is_zero(const void *start, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (((const char *)start)[i])
			return false;
	return true;
}

#define ends_in_zeros(text) is_zero((text) + strlen(text), sizeof(text) - strlen(text))

static void check_device(int device)
{
	struct perfcntr_ioc_device got = { 0 }, expected = {
		.flags = PERFCNTR_IOC_DEVICE_SIMULATED | PERFCNTR_IOC_DEVICE_AWAKE,
		.num_groups = 15,
		.chip = "a630",
		.parent = "perfcntr_sim",
	};

	require(!request(device, PERFCNTR_IOC_GET_DEVICE, &got));
	require(got.chip_id >> 8 == 0x060300 && got.max_freq_hz <= 2000000000);
	expected.chip_id = got.chip_id;
	expected.max_freq_hz = got.max_freq_hz;
	require(!memcmp(&got, &expected, sizeof(got)));
}

static void check_slot(int device, uint32_t group, uint32_t index)
{
	struct perfcntr_ioc_slot slot = { .group = group, .slot = index };

	require(!request(device, PERFCNTR_IOC_GET_SLOT, &slot));
	require((slot.select | slot.lo | slot.hi) <= 0xffff);
	require(slot.flags <= 3 && slot.countable <= ID && slot.num_holders <= 1);
	if (slot.num_holders)
		require(slot.holders[0].pid == getpid() && ends_in_zeros(slot.holders[0].comm));
	for (uint32_t i = slot.num_holders; i < ARRAY_SIZE(slot.holders); i++)
		require(is_zero(&slot.holders[i], sizeof(slot.holders[i])));
}

static void check_groups(int device)
{
	for (struct perfcntr_ioc_group group = { 0 };
	     !request(device, PERFCNTR_IOC_GET_GROUP, &group); group.index++) {
		require(!group.pad && group.num_countables <= 0xff && ends_in_zeros(group.name));
		for (uint32_t i = 0; i < group.num_slots; i++)
			check_slot(device, group.index, i);
	}
}

static void check_value(const struct perfcntr_ioc_value *value)
{
	const struct perfcntr_ioc_value expected = { .total = EVENTS };

	require(!memcmp(value, &expected, sizeof(expected)));
}

/* Up to the end of the last page, which the mapping also shows. */
static void check_ring(int claim)
{
	struct stream stream;
	const char *unused, *end;

	require(!stream_start(claim, 3600000 * MILLISECOND, 256, &stream));
	require(!request(claim, PERFCNTR_IOC_STOP_STREAM, NULL));
	require(stream.ring->head == 2 && !stream.ring->tail);
	require(is_zero(stream.ring->pad0, sizeof(stream.ring->pad0)));
	require(is_zero(stream.ring->pad1, sizeof(stream.ring->pad1)));
	for (uint32_t i = 0; i < 2; i++) {
		require(!stream_record(&stream, i)->lost);
		check_value(stream_record(&stream, i)->values);
	}
	unused = (const char *)stream_record(&stream, 2);
	end = (const char *)stream.ring + (stream.size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
	require(is_zero(unused, end - unused));
	munmap(stream.ring, stream.size);

	stream.size += PAGE_BYTES;
	require(stream_map(claim, &stream) == -EINVAL);
}

static void check_pending(int device)
{
	struct perfcntr_ioc_write writes[4] = { 0 };
	struct perfcntr_ioc_pending args = { .writes_ptr = (uintptr_t)writes, .num_writes = 4 };
	/* SP's top slot is taken, so this is SP_PERFCTR_SP_SEL[22]. */
	const struct perfcntr_ioc_write expected[4] = { { .reg = 0xae10 + 22, .value = 2 } };
	int claim = reserve_sp(device, 2, PERFCNTR_IOC_CLAIM_RING);

	require(!request(claim, PERFCNTR_IOC_GET_PENDING, &args));
	require(args.num_writes == 1 && !args.flags);
	require(!memcmp(writes, expected, sizeof(expected)));
	close(claim);
}

/* A caller from the future: what lies beyond today's argument stays as it was. */
static void check_longer_argument(int device)
{
	struct longer {
		struct perfcntr_ioc_group group;
		char more[512];
	} args = { 0 };

	require(!request(device, _IOWR(PERFCNTR_IOC_MAGIC, 0x01, struct longer), &args));
	require(args.group.num_slots && is_zero(args.more, sizeof(args.more)));
}

void outputs(unsigned long unused)
{
	int device = open_gpu();
	struct perfcntr_ioc_counter counter = { group_index(device, "SP"), ID, 0, 0 };
	struct perfcntr_ioc_claim args = { .counters_ptr = (uintptr_t)&counter, .num_counters = 1 };
	struct perfcntr_ioc_value value;

	require(!request(device, PERFCNTR_IOC_CLAIM, &args));
	require(!args.flags && !args.failed && counter.slot == 23 && !counter.pad);
	inject("count SP %d %llu", ID, EVENTS);
	require(!read_claim(args.fd, &value, 1));
	check_value(&value);
	check_device(device);
	check_groups(device);
	check_ring(args.fd);
	check_pending(device);
	check_longer_argument(device);
	close(args.fd);
	close(device);
	printf("outputs_as_%zu_bit 1\n", 8 * sizeof(void *));
}
