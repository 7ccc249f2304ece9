// SPDX-License-Identifier: MIT
/*
 * backend-measure COMMAND COUNTER...: reads the counters, runs the shell command, reads them again,
 * and prints each one's count or why it has none. It makes no other call while the command runs.
 */
#include <perfcntr.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_COUNTERS 256

static void check(int err)
{
	if (!err)
		return;
	fprintf(stderr, "%s\n", perfcntr_last_error());
	exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	struct perfcntr_reading before[MAX_COUNTERS], after[MAX_COUNTERS];
	const char *const *names = (const char *const *)argv + 2;
	struct perfcntr_counters *counters;
	struct perfcntr_device *device;
	int status;

	if (argc < 3)
		return EXIT_FAILURE;
	check(perfcntr_device_open(NULL, NULL, &device));
	check(perfcntr_counters_new(device, names, argc - 2, &counters));
	check(perfcntr_counters_read(counters, before, NULL));
	status = system(argv[1]);
	check(perfcntr_counters_read(counters, after, NULL));

	for (int i = 0; i < argc - 2; i++) {
		uint64_t count;
		enum perfcntr_status gap = perfcntr_reading_delta(&before[i], &after[i], &count);

		if (gap)
			printf("%s=%s\n", names[i], perfcntr_status_name(gap));
		else
			printf("%s=%" PRIu64 "\n", names[i], count);
	}
	perfcntr_counters_free(counters);
	perfcntr_device_close(device);
	return status ? EXIT_FAILURE : 0;
}
