/* SPDX-License-Identifier: MIT */
/* Which of a profiler's processes were passes over the same work, and which ran side by side. */
#ifndef READ_PASSES_H
#define READ_PASSES_H

#include "base/containers.h"

#define MAX_PASSES 256
#define MAX_PROCESSES 4096

/**
 * struct process - One run of one process.
 * @counters: A bit for each column that it counted.
 * @group: The same for all that counted the same.
 * @rank: Its place among those. One rank in two groups is the same work.
 */
struct process {
	const char *file, *agent;
	int32_t pid;
	VECTOR(uint8_t) counters;
	unsigned int group, rank;
};

struct processes {
	struct process *at; /* a vector */
	size_t count, room;
	unsigned int num_groups, num_ranks;
};

int process_counts(struct process *process, int column);
int processes_group(struct processes *processes);
void processes_free(struct processes *processes);

#endif
