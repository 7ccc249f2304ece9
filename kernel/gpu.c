// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A GPU's lifetime, and the thread that runs its core. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/file.h>
#include <linux/hrtimer.h>
#include <linux/idr.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "internal.h"

#define MIN_REST_NS (10 * NSEC_PER_USEC)

static DEFINE_IDA(gpu_ids);

static void gpu_free(struct kref *ref)
{
	struct perfcntr_gpu *gpu = container_of(ref, struct perfcntr_gpu, ref);

	mutex_destroy(&gpu->lock);
	kvfree(gpu);
}

void perfcntr_gpu_put(struct perfcntr_gpu *gpu)
{
	kref_put(&gpu->ref, gpu_free);
}

/* Takes the lock, unless the GPU is gone. */
int perfcntr_gpu_lock(struct perfcntr_gpu *gpu)
{
	mutex_lock(&gpu->lock);
	if (!gpu->gone)
		return 0;
	mutex_unlock(&gpu->lock);
	return -ENODEV;
}

void perfcntr_gpu_unlock(struct perfcntr_gpu *gpu)
{
	mutex_unlock(&gpu->lock);
}

/* Something may now be due sooner. */
void perfcntr_gpu_reschedule(struct perfcntr_gpu *gpu)
{
	lockdep_assert_held(&gpu->lock);
	wake_up_process(gpu->thread);
}

void perfcntr_gpu_put_sysprof(struct perfcntr_gpu *gpu)
{
	lockdep_assert_held(&gpu->lock);
	if (--gpu->sysprof_users)
		return;
	fput(gpu->sysprof_file);
	gpu->sysprof_file = NULL;
}

/* This work grows with the number of clients, so it gives way to other tasks. */
static void feed_streams(struct perfcntr_gpu *gpu, u64 measured_at)
{
	u32 i;

	for (i = 0; i < gpu->core.num_streams; i++) {
		struct perfcntr_claim *claim =
			container_of(gpu->core.streams[i], struct perfcntr_claim, stream);

		perfcntr_core_record(&claim->stream, measured_at);
		if (perfcntr_core_stream_ready(&claim->stream) && wq_has_sleeper(&claim->wait))
			wake_up_interruptible(&claim->wait);
		cond_resched();
	}
}

/* However much the streams ask for, others get the lock and a third of the CPU in between. */
static void rest_until(u64 due, u64 began)
{
	u64 now = perfcntr_now();
	ktime_t rest = max_t(s64, due - now, MIN_REST_NS + (now - began) / 2);

	schedule_hrtimeout(due == U64_MAX ? NULL : &rest, HRTIMER_MODE_REL);
}

static int gpu_thread(void *data)
{
	struct perfcntr_gpu *gpu = data;

	while (!perfcntr_gpu_lock(gpu)) {
		u64 due, began = perfcntr_sample_begin();

		perfcntr_core_measure(&gpu->core, began);
		perfcntr_sample_end();
		perfcntr_pmu_publish(gpu, began);
		feed_streams(gpu, began);
		due = perfcntr_core_next_due(&gpu->core);

		/* Before unlocking, so that no wake-up is missed. */
		set_current_state(TASK_IDLE);
		perfcntr_gpu_unlock(gpu);
		rest_until(due, began);
	}
	return 0;
}

/* After this, nothing reaches the hardware. */
static void gpu_stop(struct perfcntr_gpu *gpu)
{
	struct perfcntr_claim *claim;

	mutex_lock(&gpu->lock);
	WRITE_ONCE(gpu->gone, true);
	list_for_each_entry(claim, &gpu->claims, node)
		wake_up_interruptible(&claim->wait);
	mutex_unlock(&gpu->lock);

	kthread_stop(gpu->thread);
	put_task_struct(gpu->thread);
}

static void gpu_init(struct perfcntr_gpu *gpu, struct perfcntr_hw *hw,
		     const struct perfcntr_gpu_desc *desc)
{
	kref_init(&gpu->ref);
	mutex_init(&gpu->lock);
	INIT_LIST_HEAD(&gpu->claims);
	INIT_LIST_HEAD(&gpu->perf_sets);
	perfcntr_core_init(&gpu->core, hw);

	gpu->info.chip_id = desc->chip_id;
	gpu->info.flags = desc->flags;
	gpu->info.num_groups = hw->chip->gen->num_groups;
	gpu->info.max_freq_hz = desc->max_freq_hz;
	strscpy_pad(gpu->info.chip, hw->chip->name, sizeof(gpu->info.chip));
	strscpy_pad(gpu->info.parent, desc->parent, sizeof(gpu->info.parent));

	gpu->misc.minor = MISC_DYNAMIC_MINOR;
	gpu->misc.name = gpu->name;
	gpu->misc.fops = &perfcntr_device_fops;
	/* Opening is guarded by capability, so CAP_PERFMON is enough without being root. */
	gpu->misc.mode = 0666;
}

struct perfcntr_gpu *perfcntr_gpu_add(struct perfcntr_hw *hw, const struct perfcntr_gpu_desc *desc)
{
	struct perfcntr_gpu *gpu = kvzalloc(sizeof(*gpu), GFP_KERNEL);
	int err;

	if (!gpu)
		return ERR_PTR(-ENOMEM);
	gpu_init(gpu, hw, desc);

	gpu->id = ida_alloc(&gpu_ids, GFP_KERNEL);
	if (gpu->id < 0) {
		err = gpu->id;
		goto put;
	}
	snprintf(gpu->name, sizeof(gpu->name), "perfcntr%d", gpu->id);

	gpu->thread = kthread_create(gpu_thread, gpu, "%s", gpu->name);
	if (IS_ERR(gpu->thread)) {
		err = PTR_ERR(gpu->thread);
		goto free_id;
	}
	/* It ends by itself once the GPU is gone, which may be before kthread_stop(). */
	get_task_struct(gpu->thread);
	sched_set_normal(gpu->thread, MIN_NICE);
	wake_up_process(gpu->thread);

	err = misc_register(&gpu->misc);
	if (err)
		goto stop;
	perfcntr_pmu_attach(gpu);
	pr_info("/dev/%s: %s%s, %u slots in %u groups\n", gpu->name, hw->chip->name,
		desc->flags & PERFCNTR_IOC_DEVICE_SIMULATED ? " (simulated)" : "",
		hw->chip->gen->num_slots, hw->chip->gen->num_groups);
	return gpu;

stop:
	gpu_stop(gpu);
free_id:
	ida_free(&gpu_ids, gpu->id);
put:
	perfcntr_gpu_put(gpu);
	return ERR_PTR(err);
}
EXPORT_SYMBOL_GPL(perfcntr_gpu_add);

void perfcntr_gpu_remove(struct perfcntr_gpu *gpu)
{
	misc_deregister(&gpu->misc);
	gpu_stop(gpu);
	perfcntr_pmu_detach(gpu);
	ida_free(&gpu_ids, gpu->id);
	perfcntr_gpu_put(gpu);
}
EXPORT_SYMBOL_GPL(perfcntr_gpu_remove);
