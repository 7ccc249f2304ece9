/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the files of perfcntr.ko share. */
#ifndef PERFCNTR_KERNEL_INTERNAL_H
#define PERFCNTR_KERNEL_INTERNAL_H

#include <linux/fs.h>
#include <linux/kref.h>
#include <linux/list.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>

#include "gpu.h"

/* User memory is never touched under @lock: one client's page fault must not stall the rest. */
struct perfcntr_gpu {
	struct kref ref; /* held by its provider, and by files, claims and perf events */
	struct miscdevice misc;
	struct task_struct *thread;
	struct perfcntr_ioc_device info;
	struct list_head pmu_node; /* among the GPUs that the PMU could serve */
	char name[20];
	int id;

	struct mutex lock; /* guards all below, and serialises register access */
	bool gone;
	struct list_head claims;
	struct list_head perf_sets;
	u32 num_claims;
	u32 ring_bytes;
	struct file *sysprof_file;
	u32 sysprof_users;
	struct perfcntr_core core;
};

struct perfcntr_claim {
	struct perfcntr_gpu *gpu;
	struct list_head node;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	wait_queue_head_t wait;
	void *ring; /* set once, and kept for mappings until the file is freed */
	u32 ring_bytes;
	struct perfcntr_core_stream stream;
	struct perfcntr_core_claim core; /* has no slots once it is released */
};

static inline u64 perfcntr_now(void)
{
	return ktime_get_boottime_ns();
}

/* A task switch between a sample's timestamp and its last read would skew every ratio in it. */
static inline u64 perfcntr_sample_begin(void)
{
	preempt_disable();
	return perfcntr_now();
}

static inline void perfcntr_sample_end(void)
{
	preempt_enable();
}

/* gpu.c */
void perfcntr_gpu_put(struct perfcntr_gpu *gpu);
int perfcntr_gpu_lock(struct perfcntr_gpu *gpu);
void perfcntr_gpu_unlock(struct perfcntr_gpu *gpu);
void perfcntr_gpu_reschedule(struct perfcntr_gpu *gpu);
void perfcntr_gpu_put_sysprof(struct perfcntr_gpu *gpu);

/* claim.c */
struct perfcntr_claim *perfcntr_claim_new(struct perfcntr_gpu *gpu,
					  struct perfcntr_ioc_counter *counters, u32 count,
					  bool ring, u32 *failed);
void perfcntr_claim_release(struct perfcntr_claim *claim);
void perfcntr_claim_free(struct perfcntr_claim *claim);

/* claim_file.c */
extern const struct file_operations perfcntr_claim_fops;

/* device.c */
extern const struct file_operations perfcntr_device_fops;

/* ioctl.c */
struct perfcntr_ioctl {
	unsigned int cmd;
	int (*handler)(void *object, void *args);
};

bool perfcntr_ioctl_is(unsigned int cmd, unsigned int known);
long perfcntr_dispatch(const struct perfcntr_ioctl *table, size_t count, void *object,
		       unsigned int cmd, void __user *user);
int perfcntr_args_in(void *args, size_t size, unsigned int cmd, void __user *user);
int perfcntr_args_out(const void *args, size_t size, unsigned int cmd, void __user *user);

/* pmu.c and pmu_counts.c */
#ifdef CONFIG_PERF_EVENTS
int perfcntr_pmu_init(void);
void perfcntr_pmu_exit(void);
void perfcntr_pmu_attach(struct perfcntr_gpu *gpu);
void perfcntr_pmu_detach(struct perfcntr_gpu *gpu);
void perfcntr_pmu_publish(struct perfcntr_gpu *gpu, u64 now);
#else
#define perfcntr_pmu_init() 0
#define perfcntr_pmu_exit() ((void)0)
#define perfcntr_pmu_attach(gpu) ((void)0)
#define perfcntr_pmu_detach(gpu) ((void)0)
#define perfcntr_pmu_publish(gpu, now) ((void)0)
#endif

#endif
