// SPDX-License-Identifier: MIT
/*
 * Opening a GPU fails at the first obstacle. This also predicts the later ones, such as a privilege
 * that is missing as well as the module, so that the user can fix all at once.
 */
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

static bool capable(unsigned int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & (1U << capability % 32);
}

static u32 missing_perfmon(void)
{
	return capable(CAP_PERFMON) || capable(CAP_SYS_ADMIN) ? 0 : PERFCNTR_NEEDS_PERFMON;
}

static u32 missing_for_module(const struct perfcntr_chip *chip)
{
	bool sysprof = chip && chip->gen->zeroed_on_switch && !capable(CAP_SYS_ADMIN);

	return missing_perfmon() | (sysprof ? PERFCNTR_NEEDS_SYSPROF : 0);
}

/* Return: whether the small file at @path holds @word, or @otherwise if it cannot be read. */
static bool file_has(const char *path, const char *word, bool otherwise)
{
	FILE *file = fopen(path, "re");
	char text[8192] = "";
	size_t size;

	if (!file)
		return otherwise;
	size = fread(text, 1, sizeof(text) - 1, file);
	fclose(file);
	return size ? strstr(text, word) != NULL : otherwise;
}

/* The option that gives a kernel its tracepoints also gives it this file system. */
static u32 missing_tracepoints(void)
{
	return file_has("/proc/filesystems", "\ttracefs\n", true) ? 0 : PERFCNTR_NEEDS_TRACEPOINTS;
}

/* Secure Boot turns lockdown on, and any level of it demands signatures. */
static u32 missing_signature(void)
{
	bool demanded = file_has("/sys/module/module/parameters/sig_enforce", "Y", false) ||
			!file_has("/sys/kernel/security/lockdown", "[none]", true);

	return demanded ? PERFCNTR_NEEDS_SIGNATURE : 0;
}

u32 perfcntr_obstacles(enum perfcntr_node_kind kind, const struct perfcntr_candidate *candidate)
{
	int error = candidate->error;
	u32 found = error == -EACCES ? PERFCNTR_NEEDS_ACCESS : 0;

	if (candidate->chip_id && !candidate->chip)
		return PERFCNTR_NEEDS_TABLES;
	if (error == -EOPNOTSUPP && kind == PERFCNTR_NODE_MSM) {
		if (!access("/sys/module/perfcntr", F_OK))
			return PERFCNTR_NEEDS_ATTACH | missing_tracepoints();
		return PERFCNTR_NEEDS_MODULE | missing_tracepoints() | missing_signature() |
		       missing_for_module(candidate->chip);
	}
	if (error != -EACCES && error != -EPERM)
		return 0;
	if (kind == PERFCNTR_NODE_KGSL)
		return error == -EPERM && candidate->chip ? PERFCNTR_NEEDS_SWITCH :
							    PERFCNTR_NEEDS_ACCESS;
	/* The module's back end also opens the render node, which is a candidate of its own. */
	if (kind == PERFCNTR_NODE_MODULE && !access(candidate->path, R_OK | W_OK))
		found = 0;
	if (kind == PERFCNTR_NODE_MODULE && !candidate->simulated)
		return found | missing_for_module(candidate->chip);
	return found | missing_perfmon();
}
