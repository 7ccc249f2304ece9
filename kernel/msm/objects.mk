# SPDX-License-Identifier: GPL-2.0 OR MIT
perfcntr-y += kernel/msm/attach.o kernel/msm/gate.o kernel/msm/support.o
perfcntr-$(CONFIG_TRACEPOINTS) += kernel/msm/trace.o
