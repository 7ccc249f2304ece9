// SPDX-License-Identifier: MIT
/* Runs in a guest, on chip=a630 workload=none. The last test unloads the simulator. */
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "ioctls.h"

#define NOBODY 65534

static int device;

static struct perfcntr_ioc_slot slot_of(const char *group, uint32_t index)
{
	struct perfcntr_ioc_slot slot = { .group = find_group(device, group).index, .slot = index };

	assert_ok(call(device, PERFCNTR_IOC_GET_SLOT, &slot));
	return slot;
}

static void describes_the_registers(void **state)
{
	struct perfcntr_ioc_device info = { 0 };
	struct perfcntr_ioc_slot slot = slot_of("CP", 1);

	assert_ok(call(device, PERFCNTR_IOC_GET_DEVICE, &info));
	assert_string_equal(info.chip, "a630");
	assert_int_equal(info.num_groups, 15);
	assert_int_equal(info.flags, PERFCNTR_IOC_DEVICE_SIMULATED | PERFCNTR_IOC_DEVICE_AWAKE);
	assert_int_equal(find_group(device, "SP").num_slots, 24);
	assert_int_equal(slot.select, 0x8d1);
	assert_int_equal(slot.lo, 0x402);
	assert_int_equal(slot.hi, 0x403);
}

static void read_survives_carry_between_halves(void **state)
{
	for (int latch = 0; latch <= 1; latch++) {
		int fd;

		inject("reset");
		inject(latch ? "latch 1" : "latch 0");
		fd = claim_one(device, "SP", 1);
		inject("count SP 1 0xfffffffe");
		assert_int_equal(read_one(fd).total, 0xfffffffe);
		inject("count SP 1 1");
		inject("creep 1");
		/* The tick may read first, and each read adds one. Torn, it is off by 2^32. */
		assert_in_range(read_one(fd).total, 0xffffffff, 0x100000fff);
		inject("creep 0");
		assert_int_equal(read_one(fd).gaps, 0);
		close(fd);
	}
}

static void totals_hold_across_reset_and_sleep(void **state)
{
	int fd = claim_one(device, "TP", 0);
	struct perfcntr_ioc_value value;

	inject("count TP 0 1000");
	assert_int_equal(read_one(fd).total, 1000);
	inject("reset");
	value = read_one(fd);
	assert_int_equal(value.total, 1000);
	assert_int_equal(value.gaps, 1);
	assert_int_equal(value.last_gap, PERFCNTR_IOC_RESET);
	inject("sleep");
	assert_int_equal(read_one(fd).status, PERFCNTR_IOC_ASLEEP);
	inject("wake");
	assert_int_equal(read_one(fd).status, PERFCNTR_IOC_COUNTING);
	inject("count TP 0 5");
	assert_int_equal(read_one(fd).total, 1005);
	close(fd);
}

static void processes_share_a_slot_until_killed(void **state)
{
	int mine = claim_one(device, "SP", 2), ready[2];
	uint64_t seen;
	pid_t child;

	assert_ok(pipe(ready));
	child = fork();
	if (!child) {
		int own = open_device(), shared = claim_one(own, "SP", 2);

		close(mine);
		claim_one(own, "SP", 3);
		inject("count SP 2 4242");
		seen = read_one(shared).total;
		assert_int_equal(write(ready[1], &seen, sizeof(seen)), sizeof(seen));
		pause();
	}
	assert_int_equal(read(ready[0], &seen, sizeof(seen)), sizeof(seen));
	assert_int_equal(seen, 4242);
	assert_int_equal(read_one(mine).total, 4242);
	assert_int_equal(slot_of("SP", 23).num_holders, 2);
	assert_int_equal(slot_of("SP", 22).holders[0].pid, child);
	assert_string_equal(slot_of("SP", 22).holders[0].comm, "guest-claims");

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	assert_int_equal(slot_of("SP", 23).num_holders, 1);
	assert_int_equal(slot_of("SP", 22).num_holders, 0);
	close(mine);
	assert_int_equal(slot_of("SP", 23).num_holders, 0);
}

static void exhaustion_rolls_back_and_spares_the_reserved_slot(void **state)
{
	struct perfcntr_ioc_counter wanted[25] = { counter(device, "UCHE", 0) };
	struct perfcntr_ioc_claim args = { .counters_ptr = (uintptr_t)wanted, .num_counters = 25 };
	int fd;

	for (uint32_t i = 1; i < 25; i++)
		wanted[i] = counter(device, "SP", i);
	assert_int_equal(call(device, PERFCNTR_IOC_CLAIM, &args), -EBUSY);
	assert_int_equal(args.failed, 24);
	assert_int_equal(slot_of("UCHE", 11).num_holders, 0);
	assert_int_equal(slot_of("SP", 23).num_holders, 0);

	fd = claim(device, wanted, 24, 0);
	for (uint32_t i = 1; i < 24; i++)
		assert_int_equal(wanted[i].slot, 24 - i);
	assert_int_equal(slot_of("SP", 0).flags, PERFCNTR_IOC_SLOT_RESERVED);
	assert_int_equal(slot_of("SP", 1).flags, PERFCNTR_IOC_SLOT_LIVE);
	assert_ok(call(fd, PERFCNTR_IOC_RELEASE, NULL));
	assert_int_equal(slot_of("SP", 1).num_holders, 0);
	assert_int_equal(call(fd, PERFCNTR_IOC_RELEASE, NULL), -ENODATA);
	close(fd);
}

static void a_commit_from_before_a_reset_is_void(void **state)
{
	struct perfcntr_ioc_counter wanted = counter(device, "SP", 0);
	struct perfcntr_ioc_write pending_write;
	struct perfcntr_ioc_pending pending = { (uintptr_t)&pending_write, 0, 1, 0 };
	int fd = claim(device, &wanted, 1, PERFCNTR_IOC_CLAIM_RING);

	assert_ok(call(fd, PERFCNTR_IOC_GET_PENDING, &pending));
	assert_int_equal(pending.num_writes, 1);
	assert_int_equal(pending_write.reg, 0xae10 + 23);
	/* The cleared select reads 0, which is just what was asked for. */
	inject("reset");
	assert_ok(call(fd, PERFCNTR_IOC_COMMIT,
		       &(struct perfcntr_ioc_commit){ pending.token, 0, 0 }));
	assert_int_equal(read_one(fd).status, PERFCNTR_IOC_PENDING);

	assert_ok(call(fd, PERFCNTR_IOC_GET_PENDING, &pending));
	assert_ok(call(fd, PERFCNTR_IOC_COMMIT,
		       &(struct perfcntr_ioc_commit){ pending.token, 0, 0 }));
	assert_int_equal(read_one(fd).status, PERFCNTR_IOC_COUNTING);
	close(fd);
}

static void bad_arguments_are_refused(void **state)
{
	struct perfcntr_ioc_counter good = counter(device, "SP", 0), bad = good;
	struct perfcntr_ioc_sysprof not_drm = { .drm_fd = device };

	assert_int_equal(claim(device, &good, 1, 2), -EINVAL);
	assert_int_equal(claim(device, &good, 0, 0), -EINVAL);
	assert_int_equal(claim(device, &good, 257, 0), -EINVAL);
	assert_int_equal(claim(device, NULL, 1, 0), -EFAULT);
	bad.pad = 1;
	assert_int_equal(claim(device, &bad, 1, 0), -EINVAL);
	bad = counter(device, "SP", 85);
	assert_int_equal(claim(device, &bad, 1, 0), -ENOENT);
	bad = (struct perfcntr_ioc_counter){ .group = 15 };
	assert_int_equal(claim(device, &bad, 1, 0), -ENOENT);
	assert_int_equal(call(device, PERFCNTR_IOC_HOLD_SYSPROF, &not_drm), -EINVAL);
	assert_int_equal(call(device, PERFCNTR_IOC_RELEASE, NULL), -ENOTTY);
}

static void arguments_may_grow(void **state)
{
	struct longer {
		struct perfcntr_ioc_group group;
		uint64_t future;
	} longer = { 0 };
	uint32_t shorter[3] = { 0, 0, 0xdead };

	assert_ok(call(device, _IOWR(PERFCNTR_IOC_MAGIC, 1, struct longer), &longer));
	assert_string_equal(longer.group.name, "CP");
	longer.future = 1;
	assert_int_equal(call(device, _IOWR(PERFCNTR_IOC_MAGIC, 1, struct longer), &longer),
			 -E2BIG);
	assert_ok(call(device, _IOWR(PERFCNTR_IOC_MAGIC, 1, uint64_t), shorter));
	assert_int_equal(shorter[1], 14);
	assert_int_equal(shorter[2], 0xdead);
}

static void an_unprivileged_user_is_refused(void **state)
{
	int status;

	if (!fork())
		_exit(setuid(NOBODY) || open("/dev/perfcntr0", O_RDWR) >= 0 ? 0 : errno);
	wait(&status);
	assert_int_equal(WEXITSTATUS(status), EPERM);
}

static void removal_leaves_open_files_with_enodev(void **state)
{
	int fd = claim_one(device, "SP", 0);
	struct perfcntr_ioc_ring *ring = start_stream(fd, 1000000000, 64, 60);
	struct perfcntr_ioc_device info = { 0 };
	struct perfcntr_ioc_read args = { 0 };
	struct pollfd waiting = { fd, POLLIN, 0 };

	assert_int_equal(read_number(SIM_PARAMETERS "violations"), 0);
	assert_ok(system("(sleep 0.2; rmmod perfcntr_sim) &"));
	assert_int_equal(poll(&waiting, 1, 30000), 1);
	assert_true(waiting.revents & POLLHUP);
	assert_int_equal(call(fd, PERFCNTR_IOC_READ, &args), -ENODEV);
	assert_int_equal(call(device, PERFCNTR_IOC_GET_DEVICE, &info), -ENODEV);
	assert_int_not_equal(system("rmmod perfcntr 2>/dev/null"), 0);
	close(fd);
	assert_int_equal(record_at(ring, 0)->values[0].status, PERFCNTR_IOC_COUNTING);
	while (!access(SIM_PARAMETERS, F_OK))
		usleep(10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(describes_the_registers),
		cmocka_unit_test(read_survives_carry_between_halves),
		cmocka_unit_test(totals_hold_across_reset_and_sleep),
		cmocka_unit_test(processes_share_a_slot_until_killed),
		cmocka_unit_test(exhaustion_rolls_back_and_spares_the_reserved_slot),
		cmocka_unit_test(a_commit_from_before_a_reset_is_void),
		cmocka_unit_test(bad_arguments_are_refused),
		cmocka_unit_test(arguments_may_grow),
		cmocka_unit_test(an_unprivileged_user_is_refused),
		cmocka_unit_test(removal_leaves_open_files_with_enodev),
	};

	device = open_device();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
