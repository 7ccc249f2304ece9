/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Which GPUs are safe to measure beside which kernels. Tests build this for userspace too. */
#ifndef PERFCNTR_MSM_SUPPORT_H
#define PERFCNTR_MSM_SUPPORT_H

#include "../../registers/tables.h"

/* Returns false if a device tree's first compatible string does not give the chip. */
bool perfcntr_msm_parse_chip_id(const char *compatible, u32 *chip_id);

/* Returns NULL, or why not and what to use instead. @chip is NULL if the tables lack it. */
const char *perfcntr_msm_obstacle(const struct perfcntr_chip *chip, u32 linux_version);

#endif
