/* SPDX-License-Identifier: MIT */
/* The back end for /dev/perfcntrN. */
#ifndef PERFCNTR_MODULE_H
#define PERFCNTR_MODULE_H

#include "backend/backend.h"
#include "backend/drm/drm.h"

struct perfcntr_module {
	struct perfcntr_device device; /* its lock covers submits */
	int fd;
	struct perfcntr_drm drm; /* closed if the GPU is simulated */
};

static inline struct perfcntr_module *perfcntr_module_of(struct perfcntr_device *device)
{
	return container_of(device, struct perfcntr_module, device);
}

/* Sets the message for an ioctl that failed to do @what, and returns @err. */
int perfcntr_module_fail(const struct perfcntr_device *device, int err, const char *what);

/* claim.c */
int perfcntr_module_claim(struct perfcntr_counters *counters, u32 *failed);
void perfcntr_module_release(struct perfcntr_counters *counters);
int perfcntr_module_read(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
			 uint64_t *time_ns);
int perfcntr_module_start_stream(struct perfcntr_counters *counters,
				 struct perfcntr_ioc_stream *config);
int perfcntr_module_wait_stream(struct perfcntr_counters *counters, u64 deadline_ns);
int perfcntr_module_next_record(struct perfcntr_counters *counters,
				struct perfcntr_reading *readings, uint64_t *time_ns,
				uint64_t *lost);
int perfcntr_module_stop_stream(struct perfcntr_counters *counters);

#endif
