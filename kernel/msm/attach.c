// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Following the Adreno's platform device as msm binds and unbinds it. We are not its driver. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/version.h>

#include "msm.h"
#include "support.h"

/* Taken inside the device's lock. */
static DEFINE_MUTEX(attach_lock);

static struct {
	struct device *dev;
	void __iomem *regs;
	void __iomem *gx_status; /* NULL without a GMU */
	struct perfcntr_hw hw;
	struct perfcntr_gpu *gpu;
} attached;

static bool is_adreno(const struct device *dev)
{
	static const char *const compatibles[] = {
		"qcom,adreno",
		"qcom,adreno-3xx",
		"qcom,kgsl-3d0",
		"amd,imageon",
	};
	unsigned int i;

	for (i = 0; dev->of_node && i < ARRAY_SIZE(compatibles); i++)
		if (of_device_is_compatible(dev->of_node, compatibles[i]))
			return true;
	return false;
}

/* Returns 0, which no chip has, if the device tree does not say. */
static u32 read_chip_id(const struct device_node *node)
{
	const char *compatible;
	u32 chip_id;

	if (!of_property_read_string(node, "compatible", &compatible) &&
	    perfcntr_msm_parse_chip_id(compatible, &chip_id))
		return chip_id;
	return of_property_read_u32(node, "qcom,chipid", &chip_id) ? 0 : chip_id;
}

static const char *find_obstacle(const struct device *dev, const struct perfcntr_chip *chip,
				 const struct resource *window)
{
	const char *obstacle = perfcntr_msm_obstacle(chip, LINUX_VERSION_CODE);

	if (strstarts(dev->driver->name, "kgsl"))
		return "it is bound to KGSL; perfcntr-cli uses /dev/kgsl-3d0, with no module";
	if (strcmp(dev->driver->name, "adreno"))
		return "it is not bound to msm; bind it to the driver named adreno";
	if (obstacle)
		return obstacle;
	if (!window || resource_size(window) / sizeof(u32) <= chip->gen->last_register)
		return "its kgsl_3d0_reg_memory does not cover the counters; correct the device tree";
	if (chip->power_collapse && !perfcntr_gmu_gx_status(dev, chip->gen, window))
		return "it can power off between frames, and has no qcom,gmu that would show it; correct the device tree";
	if (!perfcntr_trace_connected())
		return "msm's tracepoints are missing, and only they tell when it is on; use a kernel with CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS";
	if (attached.dev)
		return "msm's tracepoints cannot tell two GPUs apart; use the first";
	return NULL;
}

/* Like msm, map the registers without claiming them. Devres would belong to msm's binding. */
static int map_registers(const struct resource *window, phys_addr_t gx_status)
{
	attached.regs = ioremap(window->start, resource_size(window));
	if (!attached.regs)
		return -ENOMEM;
	attached.gx_status = gx_status ? ioremap(gx_status, sizeof(u32)) : NULL;
	if (gx_status && !attached.gx_status) {
		iounmap(attached.regs);
		return -ENOMEM;
	}
	return 0;
}

static void unmap_registers(void)
{
	if (attached.gx_status)
		iounmap(attached.gx_status);
	iounmap(attached.regs);
}

static int add_gpu(struct device *dev, const struct perfcntr_chip *chip, u32 chip_id,
		   const struct resource *window)
{
	struct perfcntr_gpu_desc desc = {
		.parent = dev_name(dev),
		.chip_id = chip_id,
		.flags = chip->gen->zeroed_on_switch ? PERFCNTR_IOC_DEVICE_NEEDS_SYSPROF : 0,
	};
	int err = map_registers(window, perfcntr_gmu_gx_status(dev, chip->gen, window));

	if (err)
		return err;
	attached.hw = (struct perfcntr_hw){ .ops = &perfcntr_gate_ops, .chip = chip };
	perfcntr_gate_attach(dev, attached.regs, attached.gx_status);
	attached.gpu = perfcntr_gpu_add(&attached.hw, &desc);
	if (IS_ERR(attached.gpu)) {
		perfcntr_gate_detach();
		unmap_registers();
		return PTR_ERR(attached.gpu);
	}
	attached.dev = get_device(dev);
	return 0;
}

static void remove_gpu(void)
{
	perfcntr_gpu_remove(attached.gpu);
	perfcntr_gate_detach();
	unmap_registers();
	put_device(attached.dev);
	attached.dev = NULL;
}

static void consider(struct device *dev)
{
	const struct resource *window = platform_get_resource_byname(
		to_platform_device(dev), IORESOURCE_MEM, "kgsl_3d0_reg_memory");
	u32 chip_id = read_chip_id(dev->of_node);
	const struct perfcntr_chip *chip = perfcntr_table_chip_by_id(chip_id);
	const char *obstacle = find_obstacle(dev, chip, window);
	int err;

	if (obstacle) {
		pr_notice("declining %s (chip %08x): %s\n", dev_name(dev), chip_id, obstacle);
		return;
	}
	err = add_gpu(dev, chip, chip_id, window);
	if (err)
		pr_err("cannot attach to %s: %pe\n", dev_name(dev), ERR_PTR(err));
}

static void bound(struct device *dev)
{
	mutex_lock(&attach_lock);
	/* The first scan and the notifier may both see a binding. */
	if (attached.dev != dev)
		consider(dev);
	mutex_unlock(&attach_lock);
}

/* With NULL, let go of any device. */
static void unbinding(struct device *dev)
{
	mutex_lock(&attach_lock);
	if (attached.dev && (!dev || attached.dev == dev))
		remove_gpu();
	mutex_unlock(&attach_lock);
}

static int on_bus_event(struct notifier_block *block, unsigned long event, void *dev)
{
	if (event == BUS_NOTIFY_BOUND_DRIVER && is_adreno(dev))
		bound(dev);
	else if (event == BUS_NOTIFY_UNBIND_DRIVER)
		unbinding(dev);
	return NOTIFY_DONE;
}

static struct notifier_block bus_notifier = { .notifier_call = on_bus_event };

static int scan(struct device *dev, void *found)
{
	if (!is_adreno(dev))
		return 0;
	*(bool *)found = true;
	device_lock(dev);
	if (dev->driver)
		bound(dev);
	else
		pr_info("waiting for %s to get its driver: modprobe msm\n", dev_name(dev));
	device_unlock(dev);
	return 0;
}

int perfcntr_msm_init(void)
{
	bool found = false;
	int err;

	err = perfcntr_gate_init();
	if (err)
		return err;
	err = perfcntr_trace_init();
	if (err)
		goto exit_gate;
	err = bus_register_notifier(&platform_bus_type, &bus_notifier);
	if (err)
		goto exit_trace;

	bus_for_each_dev(&platform_bus_type, NULL, &found, scan);
	if (!found)
		pr_info("no Adreno GPU here; for a simulated one: insmod perfcntr-sim.ko\n");
	return 0;

exit_trace:
	perfcntr_trace_exit();
exit_gate:
	perfcntr_gate_exit();
	return err;
}

void perfcntr_msm_exit(void)
{
	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
	unbinding(NULL);
	perfcntr_trace_exit();
	perfcntr_gate_exit();
}
