// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Copying ioctl arguments whose size may differ from ours. */
#include <linux/uaccess.h>

#include "internal.h"

#define SIZE_BITS (_IOC_SIZEMASK << _IOC_SIZESHIFT)

bool perfcntr_ioctl_is(unsigned int cmd, unsigned int known)
{
	return (cmd & ~SIZE_BITS) == (known & ~SIZE_BITS);
}

int perfcntr_args_in(void *args, size_t size, unsigned int cmd, void __user *user)
{
	return copy_struct_from_user(args, size, user, _IOC_SIZE(cmd));
}

/* Whatever the caller has beyond @size was found to be zero on the way in. */
int perfcntr_args_out(const void *args, size_t size, unsigned int cmd, void __user *user)
{
	return copy_to_user(user, args, min_t(size_t, size, _IOC_SIZE(cmd))) ? -EFAULT : 0;
}

long perfcntr_dispatch(const struct perfcntr_ioctl *table, size_t count, void *object,
		       unsigned int cmd, void __user *user)
{
	/* The largest argument, aligned for any of them. */
	u64 args[sizeof(struct perfcntr_ioc_slot) / sizeof(u64)];
	const struct perfcntr_ioctl *ioctl;
	size_t size;
	int err;

	for (ioctl = table; !perfcntr_ioctl_is(cmd, ioctl->cmd); ioctl++)
		if (!--count)
			return -ENOTTY;
	size = _IOC_SIZE(ioctl->cmd);
	if (WARN_ON_ONCE(size > sizeof(args)))
		return -EINVAL;

	err = perfcntr_args_in(args, size, cmd, user);
	if (!err)
		err = ioctl->handler(object, args);
	if (!err && cmd & IOC_OUT)
		err = perfcntr_args_out(args, size, cmd, user);
	return err;
}
