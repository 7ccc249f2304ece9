// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The modelled GPU's power domains, clock and mailbox, and the way in for its controls. */
#include <linux/clk-provider.h>
#include <linux/io.h>
#include <linux/kprobes.h>
#include <linux/mailbox_controller.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/pm_domain.h>
#include <linux/version.h>

#include "board.h"

static struct board_page __iomem *page;
static struct generic_pm_domain domains[BOARD_DOMAINS];

static int domain_on(struct generic_pm_domain *domain)
{
	writel(1, &page->powered[domain - domains]);
	return 0;
}

static int domain_off(struct generic_pm_domain *domain)
{
	writel(0, &page->powered[domain - domains]);
	return 0;
}

static int add_domains(struct device *dev)
{
	static struct generic_pm_domain *list[] = { &domains[BOARD_CX], &domains[BOARD_GX] };
	static struct genpd_onecell_data provider = { .domains = list,
						      .num_domains = BOARD_DOMAINS };
	int i, err;

	for (i = 0; i < BOARD_DOMAINS; i++) {
		domains[i].name = i == BOARD_CX ? "gpu_cx" : "gpu_gx";
		domains[i].power_on = domain_on;
		domains[i].power_off = domain_off;
		err = pm_genpd_init(&domains[i], NULL, true);
		if (err)
			return err;
	}
	return of_genpd_add_provider_onecell(dev->of_node, &provider);
}

static int clock_on(struct clk_hw *clock)
{
	writel(1, &page->clocked);
	return 0;
}

static void clock_off(struct clk_hw *clock)
{
	writel(0, &page->clocked);
}

static int add_clock(struct device *dev)
{
	static const struct clk_ops ops = { .enable = clock_on, .disable = clock_off };
	static const struct clk_parent_data parent = { .index = 0 };
	static const struct clk_init_data init = {
		.name = "gpu_core", .ops = &ops, .parent_data = &parent, .num_parents = 1
	};
	static struct clk_hw clock = { .init = &init };
	int err = devm_clk_hw_register(dev, &clock);

	return err ?: devm_of_clk_add_hw_provider(dev, of_clk_hw_simple_get, &clock);
}

static int mailbox_send(struct mbox_chan *channel, void *data)
{
	writel(1, &page->mail);
	return 0;
}

static int add_mailbox(struct device *dev)
{
	static const struct mbox_chan_ops ops = { .send_data = mailbox_send };
	static struct mbox_chan channel;
	static struct mbox_controller mailbox = { .ops = &ops, .chans = &channel, .num_chans = 1 };

	mailbox.dev = dev;
	return devm_mbox_controller_register(dev, &mailbox);
}

static void publish_range(struct board_range __iomem *range, unsigned long start, size_t size)
{
	writeq(start, &range->start);
	writeq(start + size, &range->end);
}

static int module_event(struct notifier_block *block, unsigned long event, void *data)
{
	struct module *module = data;

	if (event != MODULE_STATE_COMING || strcmp(module->name, "msm"))
		return NOTIFY_DONE;
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
	publish_range(&page->msm, (unsigned long)module->core_layout.base,
		      module->core_layout.text_size);
#else
	publish_range(&page->msm, (unsigned long)module->mem[MOD_TEXT].base,
		      module->mem[MOD_TEXT].size);
#endif
	return NOTIFY_OK;
}

static int control_set(const char *words, const struct kernel_param *param)
{
	if (!page || strlen(words) >= BOARD_TEXT_SIZE)
		return -EINVAL;
	memcpy_toio(page->text, words, strlen(words) + 1);
	writel(1, &page->doorbell);
	return readl(&page->refused) ? -EINVAL : 0;
}

static int control_get(char *reply, const struct kernel_param *param)
{
	if (!page)
		return -ENODEV;
	memcpy_fromio(reply, page->text, BOARD_TEXT_SIZE);
	return strnlen(reply, BOARD_TEXT_SIZE);
}

static const struct kernel_param_ops control_ops = { .set = control_set, .get = control_get };
module_param_cb(control, &control_ops, NULL, 0600);

static int report_success(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	regs_set_return_value(regs, 0);
	return 0;
}

/* msm starts an a8xx only once the secure firmware has set it up, and QEMU has none. */
static void stand_in_for_firmware(struct device *dev)
{
	static struct kretprobe probe = {
		.kp.symbol_name = "qcom_scm_gpu_init_regs",
		.handler = report_success,
	};
	int err = register_kretprobe(&probe);

	/* Kernels that lack the function, or probes, drive no such GPU. */
	if (err)
		dev_dbg(dev, "cannot probe %s: %d\n", probe.kp.symbol_name, err);
}

static int board_probe(struct platform_device *pdev)
{
	static struct notifier_block module_watcher = { .notifier_call = module_event };
	void __iomem *mapped = devm_platform_ioremap_resource(pdev, 0);
	int err;

	if (IS_ERR(mapped))
		return PTR_ERR(mapped);
	page = mapped;
	publish_range(&page->modules, MODULES_VADDR, MODULES_END - MODULES_VADDR);
	stand_in_for_firmware(&pdev->dev);

	err = add_domains(&pdev->dev);
	if (!err)
		err = add_clock(&pdev->dev);
	if (!err)
		err = add_mailbox(&pdev->dev);
	return err ?: register_module_notifier(&module_watcher);
}

static const struct of_device_id board_ids[] = { { .compatible = "perfcntr,test-board" }, {} };

static struct platform_driver board_driver = {
	.probe = board_probe,
	.driver = { .name = "gpu_board", .of_match_table = board_ids, .suppress_bind_attrs = true },
};
builtin_platform_driver(board_driver);

MODULE_DESCRIPTION("Power, clock and controls of the modelled GPU");
MODULE_LICENSE("Dual MIT/GPL");
