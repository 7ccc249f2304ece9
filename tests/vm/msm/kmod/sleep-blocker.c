// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A device that refuses to suspend, which turns system sleep back. Devices suspend newest first, so
 * one loaded before the GPU is probed lets the GPU through, but spares the guest's 9p mounts.
 */
#include <linux/module.h>
#include <linux/platform_device.h>

static int refuse(struct device *dev)
{
	return -EBUSY;
}

static const struct dev_pm_ops pm_ops = { .suspend = refuse };
static struct platform_driver driver = { .driver = { .name = KBUILD_MODNAME, .pm = &pm_ops } };

static int probe(struct platform_device *pdev)
{
	return 0;
}

static int __init blocker_init(void)
{
	return PTR_ERR_OR_ZERO(platform_create_bundle(&driver, probe, NULL, 0, NULL, 0));
}

module_init(blocker_init);
MODULE_DESCRIPTION("Turns system sleep back half way");
MODULE_LICENSE("Dual MIT/GPL");
