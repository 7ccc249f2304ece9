// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A claim's lifetime: a batch of counters, held by a file or a perf event. */
#include <linux/pid.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "internal.h"

static bool needs_sysprof(const struct perfcntr_gpu *gpu)
{
	return gpu->info.flags & PERFCNTR_IOC_DEVICE_NEEDS_SYSPROF;
}

static int reserve(struct perfcntr_claim *claim, struct perfcntr_ioc_counter *counters, u32 count,
		   u32 *failed)
{
	struct perfcntr_gpu *gpu = claim->gpu;
	int err;

	if (gpu->num_claims == PERFCNTR_IOC_MAX_CLAIMS)
		return -EMFILE;
	if (needs_sysprof(gpu) && !gpu->sysprof_users)
		return -ENOLINK;
	err = perfcntr_core_claim(&gpu->core, &claim->core, counters, count, failed,
				  perfcntr_now());
	if (err)
		return err;

	gpu->sysprof_users += needs_sysprof(gpu);
	gpu->num_claims++;
	list_add_tail(&claim->node, &gpu->claims);
	perfcntr_gpu_reschedule(gpu);
	return 0;
}

void perfcntr_claim_release(struct perfcntr_claim *claim)
{
	struct perfcntr_gpu *gpu = claim->gpu;

	lockdep_assert_held(&gpu->lock);
	if (!claim->core.num_slots)
		return;
	perfcntr_core_drop_stream(&gpu->core, &claim->stream);
	perfcntr_core_release(&gpu->core, &claim->core);
	list_del(&claim->node);
	gpu->num_claims--;
	if (needs_sysprof(gpu))
		perfcntr_gpu_put_sysprof(gpu);
	wake_up_interruptible(&claim->wait);
}

struct perfcntr_claim *perfcntr_claim_new(struct perfcntr_gpu *gpu,
					  struct perfcntr_ioc_counter *counters, u32 count,
					  bool ring, u32 *failed)
{
	struct perfcntr_claim *claim = kzalloc(sizeof(*claim), GFP_KERNEL_ACCOUNT);
	int err;

	if (!claim)
		return ERR_PTR(-ENOMEM);
	kref_get(&gpu->ref);
	claim->gpu = gpu;
	claim->core.ring = ring;
	claim->pid = get_pid(task_tgid(current));
	get_task_comm(claim->comm, current->group_leader);
	init_waitqueue_head(&claim->wait);

	err = perfcntr_gpu_lock(gpu);
	if (!err) {
		err = reserve(claim, counters, count, failed);
		perfcntr_gpu_unlock(gpu);
	}
	if (!err)
		return claim;
	perfcntr_claim_free(claim);
	return ERR_PTR(err);
}

void perfcntr_claim_free(struct perfcntr_claim *claim)
{
	struct perfcntr_gpu *gpu = claim->gpu;

	mutex_lock(&gpu->lock);
	perfcntr_claim_release(claim);
	gpu->ring_bytes -= claim->ring_bytes;
	mutex_unlock(&gpu->lock);

	vfree(claim->ring);
	put_pid(claim->pid);
	kfree(claim);
	perfcntr_gpu_put(gpu);
}
