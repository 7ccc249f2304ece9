// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Binds to the GPU in msm's place, under any name, and can make it look like another GPU. */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

static char *name = "adreno";
module_param(name, charp, 0);
MODULE_PARM_DESC(name, "The driver's name");

static char *compatible;
module_param(compatible, charp, 0);
MODULE_PARM_DESC(compatible, "Replaces the GPU's first compatible string");

static unsigned int window;
module_param(window, uint, 0);
MODULE_PARM_DESC(window, "Replaces the size of the GPU's register window");

static struct platform_device *gpu;
static struct property *property, saved_property;
static struct resource saved_window;
static char compatibles[64];

static int disguise(struct platform_device *pdev)
{
	gpu = pdev;
	property = of_find_property(pdev->dev.of_node, "compatible", NULL);
	saved_property = *property;
	saved_window = pdev->resource[0];
	if (compatible) {
		property->length = 1 + scnprintf(compatibles, sizeof(compatibles),
						 "%s%cqcom,adreno", compatible, '\0');
		property->value = compatibles;
	}
	if (window)
		pdev->resource[0].end = saved_window.start + window - 1;
	return 0;
}

static const struct of_device_id adreno[] = { { .compatible = "qcom,adreno" }, {} };

static struct platform_driver driver = {
	.probe = disguise,
	.driver.of_match_table = adreno,
};

static int __init other_init(void)
{
	driver.driver.name = name;
	return platform_driver_register(&driver);
}

static void __exit other_exit(void)
{
	platform_driver_unregister(&driver);
	if (gpu) {
		property->value = saved_property.value;
		property->length = saved_property.length;
		gpu->resource[0].end = saved_window.end;
	}
}

module_init(other_init);
module_exit(other_exit);
MODULE_DESCRIPTION("A driver for the Adreno that is not msm");
MODULE_LICENSE("Dual MIT/GPL");
