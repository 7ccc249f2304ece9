/* SPDX-License-Identifier: MIT */
/* The msm driver's render node. Unless noted, a failure is -errno with the message set. */
#ifndef PERFCNTR_DRM_H
#define PERFCNTR_DRM_H

#include "kernel/uapi/perfcntr.h"
#include "registers/tables.h"
#include "base/internal.h"
#include "drm_abi.h"

struct perfcntr_drm {
	int fd; /* close-on-exec; -1 when closed */
	u32 queue; /* our submit queue; 0 until the first job */
	u32 chip_id;
	u64 max_freq_hz;
	char path[256];
};

/* Restarts after a signal. Returns the ioctl's result or -errno, and sets no message. */
int perfcntr_ioctl(int fd, unsigned long request, void *arg);

/*
 * Open @path, or with NULL the render node of this machine's Adreno. -ENODEV: not msm's, or there
 * is none. -ENXIO: msm has no working GPU. -EACCES or -EPERM: no permission.
 */
int perfcntr_drm_open(struct perfcntr_drm *drm, const char *path);

/* The same for a file that is open already. It takes over @fd, even on failure. */
int perfcntr_drm_adopt(struct perfcntr_drm *drm, int fd, const char *path);
void perfcntr_drm_close(struct perfcntr_drm *drm);

int perfcntr_drm_get_param(const struct perfcntr_drm *drm, u32 param, uint64_t *value);

/* Stop msm from zeroing the counters, for as long as the file is open. -EPERM if refused. */
int perfcntr_drm_set_sysprof(const struct perfcntr_drm *drm);
void perfcntr_drm_clear_sysprof(const struct perfcntr_drm *drm);

/* What a read gives if the job ended before it. */
#define PERFCNTR_DRM_UNREAD 0xdeadf00dU

/* The writes come first. The value member of a read is not used. */
struct perfcntr_drm_accesses {
	const struct perfcntr_ioc_write *writes;
	const struct perfcntr_ioc_write *reads;
	u32 num_writes;
	u32 num_reads;
	u32 *values; /* of the reads; filled by the wait that finds the job done */
};

struct perfcntr_drm_job {
	bool running;
	u32 fence;
	u32 buffer; /* a GEM handle, or 0 */
	u32 *words; /* its mapping: the values that are read, and then the commands */
	size_t size;
	u32 *values;
	u32 num_values;
};

/*
 * Have the GPU make @writes once it is idle. Any job, even one of no writes, wakes the GPU and makes
 * msm enable counting. Calls on one @drm must not overlap.
 */
int perfcntr_drm_submit(struct perfcntr_drm *drm, const struct perfcntr_ioc_write *writes,
			u32 count, struct perfcntr_drm_job *job);

/* The same, with reads. A register that msm protects makes the GPU fault. */
int perfcntr_drm_submit_accesses(struct perfcntr_drm *drm,
				 const struct perfcntr_drm_accesses *accesses,
				 struct perfcntr_drm_job *job);

/* Returns 0 once the job is done, or -ETIMEDOUT, with no message, while it is still running. */
int perfcntr_drm_wait(const struct perfcntr_drm *drm, struct perfcntr_drm_job *job, u64 timeout_ns);

/* Stop following a job, whether or not it is running. */
void perfcntr_drm_forget(const struct perfcntr_drm *drm, struct perfcntr_drm_job *job);

/* Submit an empty job and wait for it, and so for those before it. -ETIMEDOUT on a stuck GPU. */
int perfcntr_drm_wake(struct perfcntr_drm *drm);

#endif
