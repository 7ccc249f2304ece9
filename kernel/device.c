// SPDX-License-Identifier: GPL-2.0 OR MIT
/* /dev/perfcntrN: describing the GPU, and making claims. */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/pid.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

#define DRM_CHAR_MAJOR 226

struct perfcntr_client {
	struct perfcntr_gpu *gpu;
	bool holds_sysprof;
};

static int describe_device(void *object, void *data)
{
	struct perfcntr_gpu *gpu = ((struct perfcntr_client *)object)->gpu;
	struct perfcntr_ioc_device *args = data;
	int err;

	if (args->pad)
		return -EINVAL;
	err = perfcntr_gpu_lock(gpu);
	if (err)
		return err;
	*args = gpu->info;
	perfcntr_core_poll_power(&gpu->core, perfcntr_now());
	if (gpu->core.power.on)
		args->flags |= PERFCNTR_IOC_DEVICE_AWAKE;
	perfcntr_gpu_unlock(gpu);
	return 0;
}

static int describe_group(void *object, void *data)
{
	const struct perfcntr_generation *gen = ((struct perfcntr_client *)object)->gpu->core.gen;
	struct perfcntr_ioc_group *args = data;
	const struct perfcntr_group_table *group;

	if (args->pad)
		return -EINVAL;
	if (args->index >= gen->num_groups)
		return -ENOENT;
	group = &gen->groups[array_index_nospec(args->index, gen->num_groups)];
	args->num_slots = group->num_slots;
	args->num_countables = group->num_countables;
	strscpy_pad(args->name, group->name, sizeof(args->name));
	return 0;
}

static bool claim_holds(const struct perfcntr_claim *claim, const struct perfcntr_slot *slot)
{
	u32 i;

	for (i = 0; i < claim->core.num_slots; i++)
		if (claim->core.slots[i] == slot)
			return true;
	return false;
}

static void list_holders(struct perfcntr_gpu *gpu, const struct perfcntr_slot *slot,
			 struct perfcntr_ioc_slot *args)
{
	struct perfcntr_claim *claim;

	args->num_holders = 0;
	list_for_each_entry(claim, &gpu->claims, node) {
		u32 index = args->num_holders;

		if (!claim_holds(claim, slot))
			continue;
		args->num_holders++;
		if (index >= PERFCNTR_IOC_MAX_HOLDERS)
			continue;
		args->holders[index].pid = pid_vnr(claim->pid);
		if (args->holders[index].pid)
			strscpy_pad(args->holders[index].comm, claim->comm,
				    sizeof(args->holders[index].comm));
	}
}

static int describe_slot(void *object, void *args)
{
	struct perfcntr_gpu *gpu = ((struct perfcntr_client *)object)->gpu;
	int index, err = perfcntr_gpu_lock(gpu);

	if (err)
		return err;
	index = perfcntr_core_describe_slot(&gpu->core, args);
	if (index >= 0)
		list_holders(gpu, &gpu->core.slots[index], args);
	perfcntr_gpu_unlock(gpu);
	return min(index, 0);
}

/* SYSPROF itself cannot be seen from here. Insisting on DRM also rules out a cycle of files. */
static int hold_sysprof(void *object, void *data)
{
	struct perfcntr_client *client = object;
	struct perfcntr_gpu *gpu = client->gpu;
	struct perfcntr_ioc_sysprof *args = data;
	struct file *file;
	int err = -EINVAL;

	if (args->flags)
		return -EINVAL;
	file = fget(args->drm_fd);
	if (!file)
		return -EBADF;
	if (S_ISCHR(file_inode(file)->i_mode) && imajor(file_inode(file)) == DRM_CHAR_MAJOR)
		err = perfcntr_gpu_lock(gpu);
	if (!err) {
		if (!client->holds_sysprof && !gpu->sysprof_users++)
			gpu->sysprof_file = get_file(file);
		client->holds_sysprof = true;
		perfcntr_gpu_unlock(gpu);
	}
	fput(file);
	return err;
}

static struct file *open_claim(struct perfcntr_gpu *gpu, struct perfcntr_ioc_claim *args)
{
	void __user *user = u64_to_user_ptr(args->counters_ptr);
	struct perfcntr_ioc_counter *counters;
	struct perfcntr_claim *claim;
	struct file *file;
	size_t size;

	if (args->flags & ~PERFCNTR_IOC_CLAIM_RING || !args->num_counters ||
	    args->num_counters > PERFCNTR_IOC_MAX_COUNTERS)
		return ERR_PTR(-EINVAL);
	size = args->num_counters * sizeof(*counters);
	counters = memdup_user(user, size);
	if (IS_ERR(counters))
		return ERR_CAST(counters);

	claim = perfcntr_claim_new(gpu, counters, args->num_counters,
				   args->flags & PERFCNTR_IOC_CLAIM_RING, &args->failed);
	if (IS_ERR(claim)) {
		kfree(counters);
		return ERR_CAST(claim);
	}
	if (copy_to_user(user, counters, size))
		file = ERR_PTR(-EFAULT);
	else
		file = anon_inode_getfile("[perfcntr]", &perfcntr_claim_fops, claim, O_RDWR);
	if (IS_ERR(file))
		perfcntr_claim_free(claim);
	kfree(counters);
	return file;
}

/* Not in the table: it reports back on failure too, and the fd must be installed last. */
static int claim_ioctl(struct perfcntr_gpu *gpu, unsigned int cmd, void __user *user)
{
	struct perfcntr_ioc_claim args;
	struct file *file;
	int fd, err;

	if (_IOC_SIZE(cmd) < offsetofend(struct perfcntr_ioc_claim, fd))
		return -EINVAL;
	err = perfcntr_args_in(&args, sizeof(args), cmd, user);
	if (err)
		return err;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;

	args.failed = 0;
	file = open_claim(gpu, &args);
	args.fd = IS_ERR(file) ? -1 : fd;
	err = perfcntr_args_out(&args, sizeof(args), cmd, user);
	if (!err && !IS_ERR(file)) {
		fd_install(fd, file);
		return 0;
	}
	put_unused_fd(fd);
	if (IS_ERR(file))
		return PTR_ERR(file);
	fput(file);
	return err;
}

static const struct perfcntr_ioctl device_ioctls[] = {
	{ PERFCNTR_IOC_GET_DEVICE, describe_device },
	{ PERFCNTR_IOC_GET_GROUP, describe_group },
	{ PERFCNTR_IOC_GET_SLOT, describe_slot },
	{ PERFCNTR_IOC_HOLD_SYSPROF, hold_sysprof },
};

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct perfcntr_client *client = file->private_data;
	void __user *user = (void __user *)arg;

	if (READ_ONCE(client->gpu->gone))
		return -ENODEV;
	if (perfcntr_ioctl_is(cmd, PERFCNTR_IOC_CLAIM))
		return claim_ioctl(client->gpu, cmd, user);
	return perfcntr_dispatch(device_ioctls, ARRAY_SIZE(device_ioctls), client, cmd, user);
}

/* misc_deregister() waits for an open in progress, so the GPU is still there. */
static int device_open(struct inode *inode, struct file *file)
{
	struct perfcntr_client *client;

	/* These counters have been used to recover other processes' keystrokes. */
	if (!perfmon_capable())
		return -EPERM;
	client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);
	if (!client)
		return -ENOMEM;
	client->gpu = container_of(file->private_data, struct perfcntr_gpu, misc);
	kref_get(&client->gpu->ref);
	file->private_data = client;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct perfcntr_client *client = file->private_data;
	struct perfcntr_gpu *gpu = client->gpu;

	if (client->holds_sysprof) {
		mutex_lock(&gpu->lock);
		perfcntr_gpu_put_sysprof(gpu);
		mutex_unlock(&gpu->lock);
	}
	perfcntr_gpu_put(gpu);
	kfree(client);
	return 0;
}

const struct file_operations perfcntr_device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
