// SPDX-License-Identifier: GPL-2.0 OR MIT
/* perfcntr-sim.ko: gives perfcntr.ko a simulated GPU. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>

#include "../gpu.h"
#include "sim.h"

static char *chip = "a530";
module_param(chip, charp, 0444);
MODULE_PARM_DESC(chip, "The GPU to simulate, such as a630 (default a530)");

static char *workload = "scene";
module_param(workload, charp, 0400);
MODULE_PARM_DESC(workload, "scene (default), tuned, none or, except on a6xx, dozing");

static unsigned long long seed = 1;
module_param(seed, ullong, 0400);
MODULE_PARM_DESC(seed, "Varies the workload");

/* Faults come from outside the core's lock, as a real GPU's do. */
static DEFINE_RAW_SPINLOCK(sim_lock);
static struct perfcntr_sim *sim;
static struct perfcntr_hw_ops locked_ops;
static struct perfcntr_gpu *gpu;

static void locked_enter(struct perfcntr_hw *hw, u64 now, struct perfcntr_power *power)
	__acquires(&sim_lock)
{
	raw_spin_lock(&sim_lock);
	perfcntr_sim_ops.enter(hw, now, power);
	if (!power->on) {
		raw_spin_unlock(&sim_lock);
		__acquire(&sim_lock); /* sparse cannot express a conditional acquire here */
	}
}

static void locked_leave(struct perfcntr_hw *hw) __releases(&sim_lock)
{
	perfcntr_sim_ops.leave(hw);
	raw_spin_unlock(&sim_lock);
}

/* Parameters are accessed under the module's parameter lock, which also guards @sim. */
static int inject_set(const char *text, const struct kernel_param *param)
{
	struct perfcntr_sim_fault fault;

	if (!sim)
		return -ENODEV;
	if (perfcntr_sim_parse_fault(sim, text, &fault))
		return -EINVAL;
	raw_spin_lock(&sim_lock);
	perfcntr_sim_inject(sim, &fault, ktime_get_boottime_ns());
	raw_spin_unlock(&sim_lock);
	return 0;
}

static int tally_get(char *buffer, const struct kernel_param *param)
{
	u64 tally;

	if (!sim)
		return -ENODEV;
	raw_spin_lock(&sim_lock);
	tally = strcmp(param->name, "reads") ? sim->violations : sim->reads;
	raw_spin_unlock(&sim_lock);
	return sysfs_emit(buffer, "%llu\n", tally);
}

static int tally_set(const char *text, const struct kernel_param *param)
{
	return -EPERM;
}

static const struct kernel_param_ops inject_ops = { .set = inject_set };
module_param_cb(inject, &inject_ops, NULL, 0200);
MODULE_PARM_DESC(inject, "Write a fault, such as reset");

static const struct kernel_param_ops tally_ops = { .set = tally_set, .get = tally_get };
module_param_cb(reads, &tally_ops, NULL, 0400);
MODULE_PARM_DESC(reads, "Register reads so far");
module_param_cb(violations, &tally_ops, NULL, 0400);
MODULE_PARM_DESC(violations, "Accesses that could have harmed a real GPU");

static void set_sim(struct perfcntr_sim *next)
{
	kernel_param_lock(THIS_MODULE);
	swap(sim, next);
	kernel_param_unlock(THIS_MODULE);
	kvfree(next);
}

static int __init perfcntr_sim_module_init(void)
{
	const struct perfcntr_chip *table = perfcntr_table_chip_by_name(chip);
	struct perfcntr_gpu_desc desc = {
		.parent = KBUILD_MODNAME,
		.max_freq_hz = PERFCNTR_SIM_FREQ_HZ,
		.flags = PERFCNTR_IOC_DEVICE_SIMULATED,
	};
	struct perfcntr_sim *made;

	if (!table) {
		pr_err("unknown chip '%s'; try a530, a630, a740 or a840\n", chip);
		return -EINVAL;
	}
	made = kvzalloc(sizeof(*made), GFP_KERNEL);
	if (!made)
		return -ENOMEM;
	if (perfcntr_sim_init(made, table, workload, seed, ktime_get_boottime_ns())) {
		pr_err("unknown workload '%s'; try scene, tuned, none or, except on a6xx, dozing\n",
		       workload);
		kvfree(made);
		return -EINVAL;
	}
	locked_ops = perfcntr_sim_ops;
	locked_ops.enter = locked_enter;
	locked_ops.leave = locked_leave;
	made->hw.ops = &locked_ops;
	set_sim(made);

	desc.chip_id = table->id;
	gpu = perfcntr_gpu_add(&made->hw, &desc);
	if (IS_ERR(gpu))
		set_sim(NULL);
	return PTR_ERR_OR_ZERO(gpu);
}
module_init(perfcntr_sim_module_init);

static void __exit perfcntr_sim_module_exit(void)
{
	perfcntr_gpu_remove(gpu);
	WARN(sim->violations, "%llu accesses could have harmed a real GPU\n", sim->violations);
	set_sim(NULL);
}
module_exit(perfcntr_sim_module_exit);

MODULE_DESCRIPTION("A simulated Adreno GPU for perfcntr");
MODULE_LICENSE("Dual MIT/GPL");
