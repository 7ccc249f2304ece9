// SPDX-License-Identifier: MIT
/*
 * msm-job ACCESS...  Run one job, as any program could. OFFSET=VALUE writes a register. OFFSET reads
 *                    one, after all the writes, and prints "OFFSET VALUE".
 */
#include <err.h>
#include <stdlib.h>

#include "backend/drm/drm.h"

#define MAX_ACCESSES 512
#define TIMEOUT_NS (60ULL * NSEC_PER_SEC)

int main(int argc, char **argv)
{
	static struct perfcntr_ioc_write writes[MAX_ACCESSES], reads[MAX_ACCESSES];
	static u32 values[MAX_ACCESSES];
	struct perfcntr_drm_accesses accesses = { writes, reads, .values = values };
	struct perfcntr_drm_job job;
	struct perfcntr_drm drm;

	if (argc > MAX_ACCESSES)
		errx(2, "too many accesses");
	for (int i = 1; i < argc; i++) {
		char *end;
		struct perfcntr_ioc_write access = { .reg = strtoul(argv[i], &end, 0) };

		if (*end == '=') {
			access.value = strtoul(end + 1, &end, 0);
			writes[accesses.num_writes++] = access;
		} else {
			reads[accesses.num_reads++] = access;
		}
		if (*end)
			errx(2, "%s is not an access", argv[i]);
	}

	if (perfcntr_drm_open(&drm, NULL) || perfcntr_drm_submit_accesses(&drm, &accesses, &job) ||
	    perfcntr_drm_wait(&drm, &job, TIMEOUT_NS))
		errx(1, "the job failed: %s", perfcntr_last_error());
	for (u32 i = 0; i < accesses.num_reads; i++)
		printf("%#x %u\n", reads[i].reg, values[i]);
	perfcntr_drm_close(&drm);
	return 0;
}
