// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/module.h>

#include "internal.h"

/* For perfcntr-sim.ko. They are defined in files that userspace compiles too. */
EXPORT_SYMBOL_GPL(perfcntr_table_chip_by_name);
EXPORT_SYMBOL_GPL(perfcntr_table_group);
EXPORT_SYMBOL_GPL(perfcntr_table_countable);

static int __init perfcntr_init(void)
{
	int err = perfcntr_pmu_init();

	if (err)
		return err;
	err = perfcntr_msm_init();
	if (err)
		perfcntr_pmu_exit();
	return err;
}
module_init(perfcntr_init);

static void __exit perfcntr_exit(void)
{
	perfcntr_msm_exit();
	perfcntr_pmu_exit();
}
module_exit(perfcntr_exit);

MODULE_DESCRIPTION("Adreno GPU performance counters");
MODULE_LICENSE("Dual MIT/GPL");
