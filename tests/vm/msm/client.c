// SPDX-License-Identifier: MIT
/*
 * msm-client submit                Run an empty job from a DRM file of its own, as any program would.
 * msm-client read NAME,... STEP... Reserve counters. After each step, print what they gained, as the
 *                                  CLI's JSON would. A step is a shell command, or "settle" to read
 *                                  until all are counting. $RENDER_NODE names the DRM node.
 * msm-client perf NAME COMMAND     Print what the perf event gained over the command, and its times.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/drm/drm.h"

#define PMU "/sys/bus/event_source/devices/adreno/"
#define SETTLE_TRIES 2000
#define SETTLE_STEP_US 10000

struct measurement {
	struct perfcntr_counters *counters;
	const char *names[PERFCNTR_IOC_MAX_COUNTERS];
	struct perfcntr_reading before[PERFCNTR_IOC_MAX_COUNTERS];
	struct perfcntr_reading after[PERFCNTR_IOC_MAX_COUNTERS];
	size_t count;
};

static void check(int result)
{
	if (result < 0)
		errx(1, "%s", perfcntr_last_error());
}

static void run(const char *command)
{
	fflush(stdout);
	if (system(command))
		errx(1, "failed: %s", command);
}

static void submit(void)
{
	struct perfcntr_drm drm;

	check(perfcntr_drm_open(&drm, NULL));
	check(perfcntr_drm_wake(&drm));
	perfcntr_drm_close(&drm);
}

/* Returns whether all are counting. */
static bool take_reading(struct measurement *m)
{
	uint64_t time_ns;

	check(perfcntr_counters_read(m->counters, m->after, &time_ns));
	for (size_t i = 0; i < m->count; i++)
		if (m->after[i].status != PERFCNTR_OK)
			return false;
	return true;
}

static void settle(struct measurement *m)
{
	for (int tries = 0; !take_reading(m); tries++) {
		if (tries == SETTLE_TRIES)
			errx(1, "the counters never came back");
		usleep(SETTLE_STEP_US);
	}
}

static void print_row(const struct measurement *m)
{
	enum perfcntr_status status[PERFCNTR_IOC_MAX_COUNTERS];
	const char *separator = "";

	printf("{\"values\": {");
	for (size_t i = 0; i < m->count; i++) {
		uint64_t gain;

		status[i] = perfcntr_reading_delta(&m->before[i], &m->after[i], &gain);
		printf("%s\"%s\": ", i ? ", " : "", m->names[i]);
		if (status[i])
			printf("null");
		else
			printf("%llu", (u64)gain);
	}
	printf("}, \"status\": {");
	for (size_t i = 0; i < m->count; i++) {
		if (!status[i])
			continue;
		printf("%s\"%s\": \"%s\"", separator, m->names[i], perfcntr_status_name(status[i]));
		separator = ", ";
	}
	printf("}}\n");
}

static void read_steps(char *names, char **steps)
{
	static struct measurement m;
	struct perfcntr_open_opts opts = { sizeof(opts), getenv("RENDER_NODE") };
	struct perfcntr_device *device;

	while (names && m.count < ARRAY_SIZE(m.names))
		m.names[m.count++] = strsep(&names, ",");
	/* Twice, since a shared device must outlast a close. */
	check(perfcntr_device_open(NULL, &opts, &device));
	perfcntr_device_close(device);
	check(perfcntr_device_open(NULL, &opts, &device));
	check(perfcntr_counters_new(device, m.names, m.count, &m.counters));

	for (take_reading(&m); *steps; steps++) {
		memcpy(m.before, m.after, sizeof(m.before));
		if (!strcmp(*steps, "settle")) {
			settle(&m);
		} else {
			run(*steps);
			take_reading(&m);
		}
		print_row(&m);
	}
	perfcntr_counters_free(m.counters);
	perfcntr_device_close(device);
}

/* Returns the number after @key in a file of the PMU. */
static u64 pmu_number(const char *folder, const char *name, const char *key)
{
	char path[256], text[256], *found;
	FILE *file;

	snprintf(path, sizeof(path), PMU "%s%s", folder, name);
	file = fopen(path, "r");
	if (!file || !fgets(text, sizeof(text), file))
		err(1, "%s", path);
	fclose(file);
	found = strstr(text, key);
	if (!found)
		errx(1, "%s lacks %s", path, key);
	return strtoull(found + strlen(key), NULL, 0);
}

static void count_with_perf(const char *name, const char *command)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmu_number("", "type", ""),
		.config = pmu_number("events/", name, "group=") << 16 |
			  pmu_number("events/", name, "countable="),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
	u64 result[3];

	if (fd < 0)
		err(1, "perf_event_open");
	run(command);
	if (ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) ||
	    read(fd, result, sizeof(result)) != sizeof(result))
		err(1, "read");
	printf("perf %llu\nperf_enabled %llu\nperf_running %llu\n", result[0], result[1],
	       result[2]);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "submit"))
		submit();
	else if (argc > 3 && !strcmp(argv[1], "read"))
		read_steps(argv[2], argv + 3);
	else if (argc == 4 && !strcmp(argv[1], "perf"))
		count_with_perf(argv[2], argv[3]);
	else
		errx(2, "bad usage");
	return 0;
}
