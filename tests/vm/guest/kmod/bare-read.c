// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The yardstick for the read ioctl. It gives perfcntr.ko a GPU whose registers are plain memory, at
 * a set cost for each read, and has an ioctl of its own that does nothing but such reads.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "../../../../kernel/gpu.h"

static unsigned int cost;
module_param(cost, uint, 0600);
MODULE_PARM_DESC(cost, "Turns of an idle loop in each register read");

static u32 regs[0x10000];
static struct perfcntr_gpu *gpu;

static void enter(struct perfcntr_hw *hw, u64 now, struct perfcntr_power *power)
{
	power->on = true;
}

static void leave(struct perfcntr_hw *hw)
{
}

static noinline u32 read_reg(struct perfcntr_hw *hw, u32 reg)
{
	unsigned int i;

	for (i = READ_ONCE(cost); i; i--)
		barrier();
	return READ_ONCE(regs[reg]);
}

static void write_reg(struct perfcntr_hw *hw, u32 reg, u32 value)
{
	regs[reg] = value;
}

static const struct perfcntr_hw_ops ops = {
	.enter = enter,
	.leave = leave,
	.read = read_reg,
	.write = write_reg,
};
static struct perfcntr_hw hw = { .ops = &ops };

static long bare_ioctl(struct file *file, unsigned int cmd, unsigned long reads)
{
	while (reads--)
		read_reg(&hw, (u16)reads);
	return 0;
}

static const struct file_operations fops = { .owner = THIS_MODULE, .unlocked_ioctl = bare_ioctl };
static struct miscdevice misc = { .minor = MISC_DYNAMIC_MINOR, .name = "bare-read", .fops = &fops };

static int __init bare_init(void)
{
	struct perfcntr_gpu_desc desc = { .parent = "bare-read",
					  .flags = PERFCNTR_IOC_DEVICE_SIMULATED };
	int err;

	hw.chip = perfcntr_table_chip_by_name("a630");
	desc.chip_id = hw.chip->id;
	regs[hw.chip->gen->enable] = 1;
	gpu = perfcntr_gpu_add(&hw, &desc);
	if (IS_ERR(gpu))
		return PTR_ERR(gpu);
	err = misc_register(&misc);
	if (err)
		perfcntr_gpu_remove(gpu);
	return err;
}
module_init(bare_init);

static void __exit bare_exit(void)
{
	misc_deregister(&misc);
	perfcntr_gpu_remove(gpu);
}
module_exit(bare_exit);

MODULE_DESCRIPTION("A yardstick for perfcntr's read ioctl");
MODULE_LICENSE("Dual MIT/GPL");
