// SPDX-License-Identifier: MIT
/* The processes that have the GPU open. */
#include <errno.h>

#include "list.h"

static void process_row(struct perfcntr_listing *listing, const struct perfcntr_process *process)
{
	perfcntr_listing_integer(listing, process->pid);
	perfcntr_listing_text(listing, process->name);
	if (process->has_gpu_time)
		perfcntr_listing_integer(listing, process->gpu_ns);
	else
		perfcntr_listing_text(listing, NULL);
	perfcntr_listing_bool(listing, process->shared);
}

static void note_limits(const struct perfcntr_processes *processes)
{
	const struct perfcntr_process *first = perfcntr_processes_at(processes, 0);

	if (first && !first->has_gpu_time)
		note("the driver reports no GPU time; it does from a6xx on");
	if (perfcntr_processes_num_hidden(processes))
		note("other users' processes are left out; root sees them");
}

int list_processes(const struct list_context *context)
{
	static const char *const keys[] = { "pid", "name", "gpu_ns", "shared" };
	struct perfcntr_processes *processes = NULL;
	const struct perfcntr_process *process;
	struct perfcntr_listing *listing;
	int err = perfcntr_processes_new(&processes), status;

	if (err && err != -ENODEV)
		return fail_library();
	if (err)
		note("%s", perfcntr_last_error());
	status = list_open(context, keys, &listing);
	for (size_t i = 0; !status && !err && (process = perfcntr_processes_at(processes, i)); i++)
		process_row(listing, process);
	if (!status)
		perfcntr_listing_end(listing);
	if (!status && !err)
		note_limits(processes);
	perfcntr_processes_free(processes);
	return status;
}
