/* SPDX-License-Identifier: MIT */
/* What ROCm's results share: the columns about a dispatch, the device, and the files of a run. */
#ifndef READ_ROCM_H
#define READ_ROCM_H

#include <limits.h>

#include "csv.h"

#define ROCM_DISPATCH "Dispatch_Id|Index"
#define ROCM_KERNEL "KernelName|Kernel_Name"
#define ROCM_ONLY "only ROCm's counter results can be read from several files"

struct agent {
	double id, node; /* its logical and its absolute number */
	char *arch;
	double num_cus;
};

struct property {
	const char *name;
	double value;
};

/* One table of results, and the device that it is from. */
struct rocm {
	struct table *table;
	int dispatch, kernel, agent, process, begin, end; /* its columns, or -1 */
	struct arena *arena; /* the source's */
	char info_path[PATH_MAX]; /* the file that describes the device, or "" */
	VECTOR(struct property) properties;
	VECTOR(struct agent) agents; /* the GPUs that it lists */
	const struct agent *first; /* the one that ran the first dispatch */
	bool agents_differ;
};

/* rocm.c. This leaves the table on its first row, and returns 0 if it has none. */
int rocm_open(struct rocm *rocm, struct table *table, struct reader *reader);
bool rocm_is_wide(const struct table *table);
bool rocm_describes_dispatch(const char *column);
enum quantity rocm_quantity(const char *column);

/* For a column such as wave_size_2, which a join of several runs leaves, the 2; otherwise 0. */
unsigned long rocm_joined_run(const char *column);

/* These are about the current row. Both times are 0 if the file does not say. */
int rocm_read_times(struct rocm *rocm, uint64_t *begin_ns, uint64_t *end_ns);
int32_t rocm_pid(const struct rocm *rocm);

/* rocm_device.c: the device is that of the table's current row. */
int rocm_load_device(struct rocm *rocm);
int rocm_check_agent(const struct rocm *rocm);
bool rocm_devices_differ(const struct rocm *a, const struct rocm *b);
void rocm_free_device(struct rocm *rocm);

/* For a dialect whose state starts with a struct rocm. */
int rocm_define(struct csv *csv, struct perfcntr_catalog *catalog);

/* rocm_files.c: adds @path, or if that is a folder, the results in it. */
int rocm_list_files(const char *path, struct names *paths);

#endif
