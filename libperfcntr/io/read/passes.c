// SPDX-License-Identifier: MIT
/* ROCm's results do not number their passes, but each pass has other counters. */
#include <string.h>

#include "passes.h"

int process_counts(struct process *process, int column)
{
	size_t byte = column / 8;

	while (process->counters.count <= byte)
		if (vector_push(&process->counters, 0))
			return -1;
	process->counters.at[byte] |= 1 << column % 8;
	return 0;
}

static bool counts_all_of(const struct process *a, const struct process *b)
{
	if (a->counters.count < b->counters.count)
		return false;
	for (size_t i = 0; i < b->counters.count; i++)
		if (b->counters.at[i] & ~a->counters.at[i])
			return false;
	return true;
}

/* Returns the group of the first of @leaders that counted the same, or else @count. */
static int find_group(const struct process *process, const struct process *const *leaders,
		      unsigned int count)
{
	for (unsigned int group = 0; group < count; group++) {
		const struct process *other = leaders[group];
		bool covers = counts_all_of(process, other),
		     covered = counts_all_of(other, process);

		if (covers && covered)
			return (int)group;
		if (covers || covered)
			return perfcntr_fail(
				EINVAL,
				"process %d in %s has only some of the counters of process %d in "
				"%s, and may be another pass or other work; read them one at a time",
				(covers ? other : process)->pid, (covers ? other : process)->file,
				(covers ? process : other)->pid, (covers ? process : other)->file);
	}
	return (int)count;
}

/* A launcher gives its ranks the same GPUs each time, and mostly starts them in the same order. */
static bool comes_before(const struct process *a, const struct process *b)
{
	int order = strcmp(a->agent, b->agent);

	if (order)
		return order < 0;
	return a->pid != b->pid ? a->pid < b->pid : a < b;
}

int processes_group(struct processes *processes)
{
	const struct process *leaders[MAX_PASSES];
	unsigned int num_groups = 0;

	for (size_t i = 0; i < processes->count; i++) {
		struct process *process = &processes->at[i];
		int group = find_group(process, leaders, num_groups);

		if (group == MAX_PASSES)
			group = perfcntr_fail(E2BIG, "%s: more than the limit of %d passes",
					      process->file, MAX_PASSES);
		if (group < 0)
			return -1;
		process->group = group;
		if (process->group == num_groups)
			leaders[num_groups++] = process;
	}
	processes->num_groups = num_groups;
	for (size_t i = 0; i < processes->count; i++) {
		struct process *process = &processes->at[i];

		for (size_t j = 0; j < processes->count; j++)
			process->rank += processes->at[j].group == process->group &&
					 comes_before(&processes->at[j], process);
		processes->num_ranks = max(processes->num_ranks, process->rank + 1);
	}
	return 0;
}

void processes_free(struct processes *processes)
{
	for (size_t i = 0; i < processes->count; i++)
		free(processes->at[i].counters.at);
	free(processes->at);
}
