// SPDX-License-Identifier: MIT
/* msm-support COMPATIBLE MAJOR MINOR: what the module would make of a GPU on that Linux. */
#include <linux/version.h>
#include <stdlib.h>

#include "kernel/msm/support.h"

int main(int argc, char **argv)
{
	const char *obstacle;
	u32 chip_id, version;

	if (argc != 4)
		return 2;
	if (!perfcntr_msm_parse_chip_id(argv[1], &chip_id))
		chip_id = 0;
	version = KERNEL_VERSION(strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10), 0);
	obstacle = perfcntr_msm_obstacle(perfcntr_table_chip_by_id(chip_id), version);
	printf("%08x %s\n", chip_id, obstacle ? obstacle : "attaches");
	return 0;
}
