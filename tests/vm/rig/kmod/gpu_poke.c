// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Accesses the modelled GPU's registers with no care at all, to test the model and its rules.
 * Write "OFFSET VALUE" to the parameter to store, or "OFFSET" to load; it reads as the last load.
 */
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of_address.h>

#define GPU_DWORDS 0x10000

static void __iomem *registers;
static u32 loaded;

static int access_set(const char *words, const struct kernel_param *param)
{
	u32 offset, value;
	int count = sscanf(words, "%i %i", &offset, &value);

	if (!registers || count < 1 || offset >= GPU_DWORDS)
		return -EINVAL;
	if (count == 2)
		writel(value, registers + 4 * offset);
	else
		loaded = readl(registers + 4 * offset);
	return 0;
}

static const struct kernel_param_ops access_ops = { .set = access_set, .get = param_get_uint };
module_param_cb(access, &access_ops, &loaded, 0600);

static int __init poke_init(void)
{
	struct device_node *gpu = of_find_compatible_node(NULL, NULL, "qcom,adreno");

	registers = of_iomap(gpu, 0);
	of_node_put(gpu);
	return registers ? 0 : -ENODEV;
}
module_init(poke_init);

MODULE_DESCRIPTION("Raw access to the modelled GPU");
MODULE_LICENSE("Dual MIT/GPL");
