// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A register access while the GPU is off can take the machine down, yet a runtime PM reference
 * would block the power cycle with which msm recovers from a hang. So we hold none. Every access is
 * made under a lock, which msm passes through in its suspend tracepoint before it cuts the power.
 *
 * Resuming does not open the gate, since msm initialises the GPU only for the next submit. A
 * retired submit does: it has run, and msm still holds the reference that it took for it.
 *
 * All this fails if the GMU cuts the power between frames, which no tracepoint shows. We decline the
 * kernels that are known to allow that, but a vendor's may too. So each entry asks the GMU first.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/io.h>
#include <linux/pm_runtime.h>
#include <linux/reboot.h>
#include <linux/spinlock.h>
#include <linux/suspend.h>

#include "msm.h"

/* Reasons not to open, whatever retires. */
#define BAR_SUSPENDED BIT(0)
#define BAR_SYSTEM_SLEEP BIT(1)
#define BAR_SHUTDOWN BIT(2)
#define BAR_POWER_COLLAPSE BIT(3)

/* Raw, since tracepoints run with preemption off. msm never fires these from an interrupt. */
static DEFINE_RAW_SPINLOCK(gate_lock);

static struct {
	struct device *dev;
	void __iomem *regs;
	void __iomem *gx_status;
	struct perfcntr_power power;
	unsigned int bars;
} gate;

/* False also after a resume that failed, and once msm has torn the GPU down. */
static bool runtime_active(struct device *dev)
{
	return dev && pm_runtime_enabled(dev) && pm_runtime_active(dev);
}

/*
 * Called as msm suspends. To recover, it bypasses runtime PM on a5xx, and turns autosuspend off on
 * later chips. For system sleep and unbinding, it disables runtime PM.
 */
static bool recovering(struct device *dev)
{
#ifdef CONFIG_PM
	if (dev && pm_runtime_enabled(dev))
		return pm_runtime_active(dev) || !dev->power.use_autosuspend;
#endif
	return false;
}

static void close_gate(enum perfcntr_ioc_status cause)
{
	lockdep_assert_held(&gate_lock);
	WRITE_ONCE(gate.power.on, false);
	gate.power.generation++;
	gate.power.cause = cause;
}

static void set_bar(unsigned int bar)
{
	raw_spin_lock(&gate_lock);
	gate.bars |= bar;
	close_gate(bar == BAR_SUSPENDED && recovering(gate.dev) ? PERFCNTR_IOC_RESET :
								  PERFCNTR_IOC_ASLEEP);
	raw_spin_unlock(&gate_lock);
}

static void lift_bar(unsigned int bar)
{
	raw_spin_lock(&gate_lock);
	gate.bars &= ~bar;
	raw_spin_unlock(&gate_lock);
}

void perfcntr_gate_suspending(void)
{
	set_bar(BAR_SUSPENDED);
}

void perfcntr_gate_resuming(void)
{
	lift_bar(BAR_SUSPENDED);
}

void perfcntr_gate_retired(void)
{
	/* Do not make every job wait for a sample in progress. */
	if (READ_ONCE(gate.power.on))
		return;
	raw_spin_lock(&gate_lock);
	if (!gate.bars && runtime_active(gate.dev))
		WRITE_ONCE(gate.power.on, true);
	raw_spin_unlock(&gate_lock);
}

static void switch_device(struct device *dev, void __iomem *regs, void __iomem *gx_status)
{
	raw_spin_lock(&gate_lock);
	close_gate(PERFCNTR_IOC_ASLEEP);
	gate.dev = dev;
	gate.regs = regs;
	gate.gx_status = gx_status;
	gate.bars &= ~BAR_POWER_COLLAPSE;
	raw_spin_unlock(&gate_lock);
}

void perfcntr_gate_attach(struct device *dev, void __iomem *regs, void __iomem *gx_status)
{
	switch_device(dev, regs, gx_status);
}

void perfcntr_gate_detach(void)
{
	switch_device(NULL, NULL, NULL);
}

/* The answer can be out of date at once, so after one collapse it is never trusted again. */
static void watch_for_collapse(const struct perfcntr_generation *gen)
{
	if (!gate.gx_status || !(readl(gate.gx_status) & gen->gx_off))
		return;
	gate.bars |= BAR_POWER_COLLAPSE;
	close_gate(PERFCNTR_IOC_ASLEEP);
	pr_err("no longer measuring %s: it powers off between frames without telling Linux; use Linux 7.2 or later, where perfcntr-cli needs no module\n",
	       dev_name(gate.dev));
}

static void gate_enter(struct perfcntr_hw *hw, u64 now, struct perfcntr_power *power)
{
	raw_spin_lock(&gate_lock);
	/* Catches the teardown of a GPU too stuck to suspend, for which there is no tracepoint. */
	if (gate.power.on && !pm_runtime_enabled(gate.dev))
		close_gate(PERFCNTR_IOC_ASLEEP);
	if (gate.power.on)
		watch_for_collapse(hw->chip->gen);
	*power = gate.power;
	if (power->on)
		__release(&gate_lock); /* for sparse: gate_leave() unlocks */
	else
		raw_spin_unlock(&gate_lock);
}

static void gate_leave(struct perfcntr_hw *hw)
{
	__acquire(&gate_lock);
	raw_spin_unlock(&gate_lock);
}

static u32 gate_read(struct perfcntr_hw *hw, u32 reg)
{
	return readl(gate.regs + reg * sizeof(u32));
}

static void gate_write(struct perfcntr_hw *hw, u32 reg, u32 value)
{
	writel(value, gate.regs + reg * sizeof(u32));
	/* Writes are posted, and must land before the power can go. @reg may be write-only. */
	gate_read(hw, hw->chip->gen->enable);
}

/* Puts off autosuspend without a reference, so recovery can still cut the power. */
static void gate_keep_awake(struct perfcntr_hw *hw)
{
	pm_runtime_mark_last_busy(gate.dev);
}

const struct perfcntr_hw_ops perfcntr_gate_ops = {
	.enter = gate_enter,
	.leave = gate_leave,
	.read = gate_read,
	.write = gate_write,
	.keep_awake = gate_keep_awake,
};

static int on_system_sleep(struct notifier_block *block, unsigned long event, void *unused)
{
	switch (event) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		set_bar(BAR_SYSTEM_SLEEP);
		break;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		lift_bar(BAR_SYSTEM_SLEEP);
		break;
	}
	return NOTIFY_DONE;
}

static int on_shutdown(struct notifier_block *block, unsigned long event, void *unused)
{
	set_bar(BAR_SHUTDOWN);
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = { .notifier_call = on_system_sleep };
static struct notifier_block shutdown_notifier = { .notifier_call = on_shutdown };

int perfcntr_gate_init(void)
{
	int err = register_pm_notifier(&sleep_notifier);

	if (err)
		return err;
	err = register_reboot_notifier(&shutdown_notifier);
	if (err)
		unregister_pm_notifier(&sleep_notifier);
	return err;
}

void perfcntr_gate_exit(void)
{
	unregister_reboot_notifier(&shutdown_notifier);
	unregister_pm_notifier(&sleep_notifier);
}
