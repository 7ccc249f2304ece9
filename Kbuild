# SPDX-License-Identifier: GPL-2.0 OR MIT
obj-m := perfcntr.o perfcntr-sim.o
ccflags-y := -I$(src)

perfcntr-y := kernel/module.o kernel/gpu.o kernel/device.o kernel/ioctl.o \
	kernel/claim.o kernel/claim_file.o \
	kernel/core/slots.o kernel/core/sampler.o kernel/core/stream.o \
	kernel/msm/attach.o kernel/msm/gate.o kernel/msm/gmu.o kernel/msm/support.o \
	registers/lookup.o registers/tables.o
perfcntr-$(CONFIG_PERF_EVENTS) += kernel/pmu.o kernel/pmu_counts.o kernel/pmu_events.o
perfcntr-$(CONFIG_TRACEPOINTS) += kernel/msm/trace.o

perfcntr-sim-y := kernel/sim/module.o kernel/sim/registers.o kernel/sim/faults.o \
	kernel/sim/workload.o kernel/sim/rates.o

register_data := $(wildcard $(src)/registers/*.json $(src)/registers/*.py)

quiet_cmd_generate = GEN     $@
      cmd_generate = python3 -B $< $@

$(obj)/registers/tables.c: $(src)/registers/gen_tables.py $(register_data)
	$(call cmd,generate)

$(obj)/kernel/sim/rates.c: $(src)/kernel/sim/gen_rates.py $(src)/kernel/sim/workload.json \
		$(register_data)
	$(call cmd,generate)

clean-files := registers/tables.c kernel/sim/rates.c
