// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/version.h>

#include "support.h"

#define LINUX_WITH_POWER_COLLAPSE KERNEL_VERSION(6, 18, 0)
#define LINUX_WITH_STREAM KERNEL_VERSION(7, 2, 0)

bool perfcntr_msm_parse_chip_id(const char *compatible, u32 *chip_id)
{
	u32 model, patch;
	int end = 0;

	if (sscanf(compatible, "qcom,adreno-%3u.%3u", &model, &patch) == 2 ||
	    sscanf(compatible, "amd,imageon-%3u.%3u", &model, &patch) == 2) {
		*chip_id = model / 100 << 24 | model / 10 % 10 << 16 | model % 10 << 8 | patch;
		return true;
	}
	/* All eight digits, or "qcom,adreno-3xx" would be chip 3. */
	return sscanf(compatible, "qcom,adreno-%8x%n", chip_id, &end) == 1 &&
	       end == sizeof("qcom,adreno-01234567") - 1;
}

const char *perfcntr_msm_obstacle(const struct perfcntr_chip *chip, u32 linux_version)
{
	if (!chip)
		return "there are no tables for this chip; for a5xx or later see docs/adding-a-gpu.md, and for a2xx use Mesa's fdperf";
	if (chip->gen->number >= 6 && linux_version >= LINUX_WITH_STREAM)
		return "this kernel's msm hands out the counters itself; perfcntr-cli uses that, with no module";
	if (chip->gen->number >= 8)
		return "only msm can program this generation safely; use Linux 7.2 or later, where perfcntr-cli needs no module";
	if (chip->power_collapse && linux_version >= LINUX_WITH_POWER_COLLAPSE)
		return "on Linux 6.18 to 7.1 it powers off between frames without telling Linux, and a read then can crash the machine; use Linux 7.2 or later, where perfcntr-cli needs no module";
	return NULL;
}
