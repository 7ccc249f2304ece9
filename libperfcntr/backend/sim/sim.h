/* SPDX-License-Identifier: MIT */
#ifndef PERFCNTR_DEVICE_SIM_H
#define PERFCNTR_DEVICE_SIM_H

#include "kernel/sim/sim.h"
#include "backend/backend.h"

#define PERFCNTR_SIM_MAX_SCHEDULED 32

struct perfcntr_sim_event {
	u64 time_ns;
	struct perfcntr_sim_fault fault;
};

struct perfcntr_sim_device {
	struct perfcntr_device base;
	u64 now; /* how far the core has been run */
	struct perfcntr_sim_event scheduled[PERFCNTR_SIM_MAX_SCHEDULED]; /* the next one last */
	u32 num_scheduled;
	struct perfcntr_core core;
	struct perfcntr_sim gpu;
};

/* Sets up the clock, the GPU and the schedule of a zeroed device. */
int perfcntr_sim_apply_spec(struct perfcntr_sim_device *sim, const char *text);
int perfcntr_sim_read_fault(const struct perfcntr_sim_device *sim, const char *text,
			    struct perfcntr_sim_fault *fault);

#endif
