// SPDX-License-Identifier: MIT
/* For a build without SQLite. */
#include "rocpd.h"

int rocpd_export_counters(const char *path, struct input **input)
{
	(void)perfcntr_fail(EOPNOTSUPP, "cannot read %s: perfcntr was built without SQLite", path);
	return -1;
}

int rocpd_export_agents(const char *path, struct input **input)
{
	return 0;
}
