// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finding the register in which the GMU, the GPU's power controller, shows whether GX is on. */
#include <linux/of.h>
#include <linux/of_address.h>

#include "msm.h"

/* Returns its physical address, or 0 if there is no GMU. @window is the GPU's. */
phys_addr_t perfcntr_gmu_gx_status(const struct device *dev, const struct perfcntr_generation *gen,
				   const struct resource *window)
{
	/* The offset counts from the GPU's base, but must land in the GMU's own window. */
	phys_addr_t address = window->start + gen->gx_status * sizeof(u32);
	struct device_node *gmu = of_parse_phandle(dev->of_node, "qcom,gmu", 0);
	struct resource regs;
	bool found;

	/* Smaller chips point at a mere wrapper, which has another compatible string. */
	found = gen->gx_status && gmu && of_device_is_compatible(gmu, "qcom,adreno-gmu") &&
		!of_address_to_resource(gmu, of_property_match_string(gmu, "reg-names", "gmu"),
					&regs) &&
		address >= regs.start && address < regs.end;
	of_node_put(gmu);
	return found ? address : 0;
}
