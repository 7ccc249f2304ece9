/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How a source of registers, the msm attachment or the simulator, becomes /dev/perfcntrN. */
#ifndef PERFCNTR_GPU_H
#define PERFCNTR_GPU_H

#include "core/core.h"

struct perfcntr_gpu;

struct perfcntr_gpu_desc {
	const char *parent; /* the GPU's device name */
	u64 max_freq_hz; /* 0 if unknown */
	u32 chip_id;
	u32 flags; /* PERFCNTR_IOC_DEVICE_SIMULATED or _NEEDS_SYSPROF */
};

/* Returns an ERR_PTR() on failure. The ops of @hw are called in process context, one at a time. */
struct perfcntr_gpu *perfcntr_gpu_add(struct perfcntr_hw *hw, const struct perfcntr_gpu_desc *desc);

/* May sleep. Once it returns, @hw is no longer used, and open files get ENODEV. */
void perfcntr_gpu_remove(struct perfcntr_gpu *gpu);

/* Starts and stops watching for an Adreno that is bound to msm. Finding none is not an error. */
int perfcntr_msm_init(void);
void perfcntr_msm_exit(void);

#endif
