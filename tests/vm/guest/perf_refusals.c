// SPDX-License-Identifier: MIT
/* Runs in a guest whose perf_event_paranoid allows everything, so that only the PMU refuses. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "ioctls.h"

static struct perf_event_attr valid;

static int try_event(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

	return fd < 0 ? -errno : close(fd);
}

static void only_system_wide_counting_on_one_cpu_is_allowed(void **state)
{
	struct perf_event_attr sampling = valid, unknown = valid;

	sampling.sample_period = 1000;
	unknown.config = 0xff0000;
	assert_ok(try_event(valid, -1, 0));
	assert_int_equal(try_event(valid, -1, 1), -EINVAL);
	assert_int_equal(try_event(valid, 0, 0), -EOPNOTSUPP);
	assert_int_equal(try_event(sampling, -1, 0), -EOPNOTSUPP);
	assert_int_equal(try_event(unknown, -1, 0), -EINVAL);
}

static void a_group_needs_a_leader_that_can_show_gaps(void **state)
{
	struct perf_event_attr clock = { .size = sizeof(clock), .type = PERF_TYPE_SOFTWARE };
	int leader = (int)syscall(SYS_perf_event_open, &clock, -1, 0, -1, 0);

	assert_true(leader >= 0);
	assert_int_equal(syscall(SYS_perf_event_open, &valid, -1, 0, leader, 0), -1);
	assert_int_equal(errno, EINVAL);
	close(leader);
}

static void the_capability_is_needed_whatever_perf_allows(void **state)
{
	int status;

	if (!fork())
		_exit(setuid(65534) ? 0 : -try_event(valid, -1, 0));
	wait(&status);
	assert_int_equal(WEXITSTATUS(status), EACCES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_system_wide_counting_on_one_cpu_is_allowed),
		cmocka_unit_test(a_group_needs_a_leader_that_can_show_gaps),
		cmocka_unit_test(the_capability_is_needed_whatever_perf_allows),
	};

	valid.size = sizeof(valid);
	valid.type = read_number("/sys/bus/event_source/devices/adreno/type");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
