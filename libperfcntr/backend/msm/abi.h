/* SPDX-License-Identifier: MIT */
/* The layout of DRM_MSM_PERFCNTR_CONFIG (Linux 7.2), which older system headers lack. */
#ifndef PERFCNTR_MSM_ABI_H
#define PERFCNTR_MSM_ABI_H

#include "backend/drm/drm_abi.h"

#define MSM_CONFIG_STREAM (1U << 0) /* the ioctl returns the stream's file */
#define MSM_CONFIG_UPDATE (1U << 1) /* with E2BIG, say how many slots each group has left */

struct msm_config {
	__u32 flags;
	__u32 num_groups;
	__aligned_u64 groups_ptr;
	__aligned_u64 period_ns;
	__u32 buffer_shift;
	__u32 group_stride;
};

struct msm_config_group {
	char name[16];
	__u32 num_countables;
	__u32 pad;
	__aligned_u64 countables_ptr;
};

#define MSM_IOCTL_PERFCNTR_CONFIG _IOW('d', 0x4e, struct msm_config)

/* What Turnip reserves of CP on an a7xx, and keeps from its queries on an a6xx too. */
#define AUTOTUNER_SLOTS 2

struct msm_record {
	__aligned_u64 ticks; /* at 19.2 MHz */
	__u32 seqno; /* 0 after a suspend or a full buffer */
	__u32 pad;
	__aligned_u64 values[];
};

#endif
