/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Living beside msm. Its tracepoints do not say which GPU they mean, so we attach to one only. */
#ifndef PERFCNTR_MSM_H
#define PERFCNTR_MSM_H

#include <linux/device.h>
#include <linux/ioport.h>

#include "../gpu.h"

/* gate.c: the way to the registers, open only while the GPU is known to be on. */
extern const struct perfcntr_hw_ops perfcntr_gate_ops;

int perfcntr_gate_init(void);
void perfcntr_gate_exit(void);
void perfcntr_gate_attach(struct device *dev, void __iomem *regs, void __iomem *gx_status);
void perfcntr_gate_detach(void);

void perfcntr_gate_suspending(void);
void perfcntr_gate_resuming(void);
void perfcntr_gate_retired(void);

/* gmu.c */
phys_addr_t perfcntr_gmu_gx_status(const struct device *dev, const struct perfcntr_generation *gen,
				   const struct resource *window);

/* trace.c: tells the gate of msm's tracepoints, whenever msm is there. */
#ifdef CONFIG_TRACEPOINTS
int perfcntr_trace_init(void);
void perfcntr_trace_exit(void);
bool perfcntr_trace_connected(void);
#else
static inline int perfcntr_trace_init(void)
{
	return 0;
}

static inline void perfcntr_trace_exit(void)
{
}

static inline bool perfcntr_trace_connected(void)
{
	return false;
}
#endif

#endif
