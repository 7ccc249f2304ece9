// SPDX-License-Identifier: MIT
/* Count one event for a tenth of a second. Try it with PERFCNTR_DEVICE=sim. */
#include <inttypes.h>
#include <stdio.h>

#include <perfcntr.h>

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "SP_BUSY_CYCLES";
	struct perfcntr_counters *counters = NULL;
	struct perfcntr_device *device = NULL;
	struct perfcntr_reading before, after;
	uint64_t start_ns, count;
	bool failed = perfcntr_device_open(NULL, NULL, &device) ||
		      perfcntr_counters_new(device, &name, 1, &counters) ||
		      perfcntr_counters_read(counters, &before, &start_ns) ||
		      perfcntr_device_sleep_until(device, start_ns + 100000000) ||
		      perfcntr_counters_read(counters, &after, NULL);

	if (failed) {
		fprintf(stderr, "%s\n", perfcntr_last_error());
	} else {
		/* Do not just subtract: the GPU may have slept or been reset in between. */
		enum perfcntr_status status = perfcntr_reading_delta(&before, &after, &count);

		if (status == PERFCNTR_OK)
			printf("%s %" PRIu64 "\n", name, count);
		else
			printf("%s %s\n", name, perfcntr_status_name(status));
	}
	perfcntr_counters_free(counters);
	perfcntr_device_close(device);
	return failed;
}
