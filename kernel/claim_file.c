// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The file through which a claim is read, programmed and streamed. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "internal.h"

/* Takes the GPU's lock, unless the GPU is gone or the claim was released. */
static int claim_lock(struct perfcntr_claim *claim)
{
	int err = perfcntr_gpu_lock(claim->gpu);

	if (err || claim->core.num_slots)
		return err;
	perfcntr_gpu_unlock(claim->gpu);
	return -ENODATA;
}

static int read_values(void *object, void *data)
{
	struct perfcntr_claim *claim = object;
	struct perfcntr_ioc_read *args = data;
	struct perfcntr_ioc_value *values;
	size_t size;
	int err;

	if (args->flags || args->num_values > PERFCNTR_IOC_MAX_COUNTERS)
		return -EINVAL;
	size = args->num_values * sizeof(*values);
	values = kmalloc(size, GFP_KERNEL);
	if (!values)
		return -ENOMEM;

	err = claim_lock(claim);
	if (err)
		goto free;
	if (args->num_values == claim->core.num_slots) {
		args->time_ns = perfcntr_sample_begin();
		perfcntr_core_read(&claim->gpu->core, &claim->core, values, args->time_ns);
		perfcntr_sample_end();
	} else {
		err = -EINVAL;
	}
	perfcntr_gpu_unlock(claim->gpu);

	if (!err && copy_to_user(u64_to_user_ptr(args->values_ptr), values, size))
		err = -EFAULT;
free:
	kfree(values);
	return err;
}

static int release_now(void *object, void *data)
{
	struct perfcntr_claim *claim = object;
	int err = claim_lock(claim);

	if (err)
		return err;
	perfcntr_claim_release(claim);
	perfcntr_gpu_unlock(claim->gpu);
	return 0;
}

static int get_pending(void *object, void *data)
{
	struct perfcntr_claim *claim = object;
	struct perfcntr_ioc_pending *args = data;
	struct perfcntr_ioc_write *writes;
	int err;

	if (args->flags)
		return -EINVAL;
	writes = kmalloc_array(PERFCNTR_IOC_MAX_COUNTERS, sizeof(*writes), GFP_KERNEL);
	if (!writes)
		return -ENOMEM;

	err = claim_lock(claim);
	if (err)
		goto free;
	if (claim->core.ring && args->num_writes >= claim->core.num_slots)
		args->num_writes = perfcntr_core_get_pending(&claim->gpu->core, &claim->core,
							     writes, &args->token, perfcntr_now());
	else
		err = -EINVAL;
	perfcntr_gpu_unlock(claim->gpu);

	if (!err && copy_to_user(u64_to_user_ptr(args->writes_ptr), writes,
				 args->num_writes * sizeof(*writes)))
		err = -EFAULT;
free:
	kfree(writes);
	return err;
}

static int commit(void *object, void *data)
{
	struct perfcntr_claim *claim = object;
	struct perfcntr_ioc_commit *args = data;
	int err;

	if (args->flags || args->pad || !claim->core.ring)
		return -EINVAL;
	err = claim_lock(claim);
	if (err)
		return err;
	perfcntr_core_commit(&claim->gpu->core, &claim->core, args->token, perfcntr_now());
	perfcntr_gpu_unlock(claim->gpu);
	return 0;
}

static int check_stream(struct perfcntr_claim *claim, struct perfcntr_ioc_stream *args)
{
	int err = perfcntr_core_size_stream(&claim->core, args);

	if (err)
		return err;
	if (claim->ring)
		return -EEXIST;
	if (claim->gpu->ring_bytes + args->map_size > PERFCNTR_IOC_MAX_TOTAL_RING_BYTES)
		return -EUSERS;
	return 0;
}

static int install_ring(struct perfcntr_claim *claim, struct perfcntr_ioc_stream *args, void *ring)
{
	struct perfcntr_gpu *gpu = claim->gpu;
	int err = check_stream(claim, args);

	if (err)
		return err;
	err = perfcntr_core_start_stream(&gpu->core, &claim->stream, &claim->core, args, ring,
					 perfcntr_sample_begin());
	perfcntr_sample_end();
	if (err)
		return err;
	claim->ring_bytes = args->map_size;
	gpu->ring_bytes += args->map_size;
	/* Pairs with mmap and poll, which take no lock. */
	smp_store_release(&claim->ring, ring);
	perfcntr_gpu_reschedule(gpu);
	wake_up_interruptible(&claim->wait);
	return 0;
}

static int start_stream(void *object, void *data)
{
	struct perfcntr_claim *claim = object;
	struct perfcntr_ioc_stream *args = data;
	int err = claim_lock(claim);
	void *ring;

	if (err)
		return err;
	err = check_stream(claim, args);
	perfcntr_gpu_unlock(claim->gpu);
	if (err)
		return err;

	/* Unlocked: clearing megabytes would cost the other streams their samples. */
	ring = __vmalloc(PAGE_ALIGN(args->map_size), GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!ring)
		return -ENOMEM;

	err = claim_lock(claim);
	if (!err) {
		err = install_ring(claim, args, ring);
		perfcntr_gpu_unlock(claim->gpu);
	}
	if (err)
		vfree(ring);
	return err;
}

static int stop_stream(void *object, void *data)
{
	struct perfcntr_claim *claim = object;
	int err = claim_lock(claim);

	if (err)
		return err;
	perfcntr_core_stop_stream(&claim->gpu->core, &claim->stream, perfcntr_sample_begin());
	perfcntr_sample_end();
	perfcntr_gpu_unlock(claim->gpu);
	wake_up_interruptible(&claim->wait);
	return 0;
}

static const struct perfcntr_ioctl claim_ioctls[] = {
	{ PERFCNTR_IOC_READ, read_values },	     { PERFCNTR_IOC_RELEASE, release_now },
	{ PERFCNTR_IOC_GET_PENDING, get_pending },   { PERFCNTR_IOC_COMMIT, commit },
	{ PERFCNTR_IOC_START_STREAM, start_stream }, { PERFCNTR_IOC_STOP_STREAM, stop_stream },
};

static long claim_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	return perfcntr_dispatch(claim_ioctls, ARRAY_SIZE(claim_ioctls), file->private_data, cmd,
				 (void __user *)arg);
}

/* remap_vmalloc_range() takes only memory from vmalloc_user(), which is charged to nobody. */
static int map_ring(struct vm_area_struct *vma, void *ring, size_t size)
{
	unsigned long offset, length = vma->vm_end - vma->vm_start;
	int err = 0;

	if (length > PAGE_ALIGN(size))
		return -EINVAL;
	for (offset = 0; offset < length && !err; offset += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + offset, vmalloc_to_page(ring + offset));
	return err;
}

static int claim_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct perfcntr_claim *claim = file->private_data;
	/* Pairs with install_ring(). */
	void *ring = smp_load_acquire(&claim->ring);

	if (READ_ONCE(claim->gpu->gone))
		return -ENODEV;
	if (!ring || vma->vm_pgoff || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	return map_ring(vma, ring, claim->ring_bytes);
}

static __poll_t claim_poll(struct file *file, poll_table *wait)
{
	struct perfcntr_claim *claim = file->private_data;

	poll_wait(file, &claim->wait, wait);
	/* Pairs with wq_has_sleeper() in the thread. */
	smp_mb();
	if (READ_ONCE(claim->gpu->gone))
		return EPOLLERR | EPOLLHUP;
	/* Pairs with install_ring(). */
	if (smp_load_acquire(&claim->ring) && perfcntr_core_stream_ready(&claim->stream))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static int claim_close(struct inode *inode, struct file *file)
{
	perfcntr_claim_free(file->private_data);
	return 0;
}

const struct file_operations perfcntr_claim_fops = {
	.owner = THIS_MODULE,
	.release = claim_close,
	.unlocked_ioctl = claim_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = claim_mmap,
	.poll = claim_poll,
};
