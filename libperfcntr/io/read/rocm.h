/* SPDX-License-Identifier: MIT */
/* What ROCm's wide and long results share: the columns about a dispatch, and the device. */
#ifndef READ_ROCM_H
#define READ_ROCM_H

#include <limits.h>

#include "csv.h"

#define ROCM_DISPATCH "Dispatch_Id|Index"
#define ROCM_KERNEL "KernelName|Kernel_Name"

struct agent {
	double id, node; /* its logical and its absolute number */
	char *arch;
	double num_cus;
};

struct property {
	const char *name;
	double value;
};

struct rocm {
	int dispatch, agent, begin, end; /* columns of the table, or -1 */
	struct arena *arena; /* the source's */
	int time; /* the source's column, or -1 */
	char info_path[PATH_MAX]; /* the file that describes the device, or "" */
	VECTOR(struct property) properties;
	VECTOR(struct agent) agents; /* the GPUs that it lists */
	const struct agent *first; /* the one that ran the first dispatch */
	bool agents_differ;
};

/* rocm.c. The dialect's state starts with a struct rocm. */
int rocm_open(struct csv *csv);
bool rocm_describes_dispatch(const char *column);
enum quantity rocm_quantity(const char *column);

/* Checks the current row's agent, and finds its length: NaN if the file does not say. */
int rocm_read_dispatch(struct csv *csv, double *seconds);

/* rocm_device.c: the device is that of the table's current row. */
int rocm_load_device(struct csv *csv);
int rocm_check_agent(struct csv *csv);
int rocm_define(struct csv *csv, struct perfcntr_catalog *catalog);
void rocm_free(struct csv *csv);

#endif
