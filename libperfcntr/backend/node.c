// SPDX-License-Identifier: MIT
/* Telling what a node is without opening it: on a watchdog or a modem even that has effects. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "node.h"

#define DRM_MAJOR 226

/* Puts the last part of what @link leads to in @name, or "". */
static bool resolve_name(const char *link, char name[NAME_MAX + 1])
{
	char target[PATH_MAX];
	bool found = realpath(link, target);

	snprintf(name, NAME_MAX + 1, "%s", found ? strrchr(target, '/') + 1 : "");
	return found;
}

static bool sysfs_name(dev_t number, const char *below, char name[NAME_MAX + 1])
{
	char link[64];

	snprintf(link, sizeof(link), "/sys/dev/char/%u:%u%s", major(number), minor(number), below);
	return resolve_name(link, name);
}

/* msm's DRM device hangs from the display controller, the GPU or a dummy, by SoC and release. */
static bool is_msm_driver(const char *name)
{
	static const char *const drivers[] = { "msm", "msm_dpu", "msm_mdp", "mdp4", "adreno" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(name, drivers[i]))
			return true;
	return false;
}

int perfcntr_node_identify(const char *path)
{
	char name[NAME_MAX + 1], driver[NAME_MAX + 1];
	struct stat status;
	bool in_sysfs;

	if (stat(path, &status))
		return perfcntr_fail_errno("cannot open %s", path);
	if (!S_ISCHR(status.st_mode))
		return perfcntr_fail(ENODEV, "%s is not a device node", path);

	/* Android hides sysfs from apps, which leaves the node's own name. */
	in_sysfs = sysfs_name(status.st_rdev, "", name);
	if (!in_sysfs)
		resolve_name(path, name);
	sysfs_name(status.st_rdev, "/device/driver", driver);

	if (!fnmatch("perfcntr[0-9]*", name, 0))
		return PERFCNTR_NODE_MODULE;
	if (major(status.st_rdev) == DRM_MAJOR && (!in_sysfs || is_msm_driver(driver)))
		return PERFCNTR_NODE_MSM;
	if (!strcmp(name, "kgsl-3d0"))
		return PERFCNTR_NODE_KGSL;
	return perfcntr_fail(ENODEV,
			     "%s is not an Adreno's node: give /dev/perfcntrN, a render node of "
			     "the msm driver, /dev/kgsl-3d0 or sim",
			     path);
}

bool perfcntr_node_is_adreno(const char *path)
{
	char file_name[PATH_MAX], list[512] = "";
	size_t size;
	FILE *file;

	snprintf(file_name, sizeof(file_name), "%s/of_node/compatible", path);
	file = fopen(file_name, "re");
	if (!file)
		return false;
	size = fread(list, 1, sizeof(list) - 1, file);
	fclose(file);
	for (const char *entry = list; entry < list + size; entry += strlen(entry) + 1)
		if (!strcmp(entry, "qcom,adreno") || !strcmp(entry, "qcom,kgsl-3d0"))
			return true;
	return false;
}

int perfcntr_node_no_tables(const char *path, u32 chip_id)
{
	return perfcntr_fail(ENODEV,
			     "there are no counter tables for the GPU at %s (chip id 0x%08x)", path,
			     chip_id);
}

int perfcntr_node_set_chip(struct perfcntr_device *device, const char *path, u32 chip_id)
{
	snprintf(device->path, sizeof(device->path), "%s", path);
	device->chip = perfcntr_table_chip_by_id(chip_id);
	return device->chip ? 0 : perfcntr_node_no_tables(path, chip_id);
}
