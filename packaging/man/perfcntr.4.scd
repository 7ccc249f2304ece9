perfcntr(4)

# NAME

perfcntr - Adreno GPU performance counters

# SYNOPSIS

*modprobe perfcntr*++
*modprobe perfcntr-sim* [*chip=*_CHIP_] [*workload=*_NAME_] [*seed=*_N_]

*#include <linux/perfcntr.h>*

# DESCRIPTION

The module attaches to an Adreno a5xx, a6xx or a7xx that is bound to the msm
driver, and shares its counters through _/dev/perfcntrN_ and the *adreno* PMU of
*perf*(1). Where it cannot be safe it declines, and the kernel log says what to
use instead. *perfcntr-sim* adds a simulated GPU.

Opening the node needs *CAP_PERFMON*. The header documents each ioctl.

# SEE ALSO

*perfcntr-cli*(1), *libperfcntr*(3), and _kernel-interface.md_ in the manual.
