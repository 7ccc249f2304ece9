// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Commits the bugs that its parameters name, to show that the rig would notice them. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#define LEAKS 20

static bool warn, nest, overflow, leak;
module_param(warn, bool, 0);
module_param(nest, bool, 0);
module_param(overflow, bool, 0);
module_param(leak, bool, 0);

/* Fine on most kernels, but the inner lock sleeps on PREEMPT_RT. */
static void nest_locks(void)
{
	static DEFINE_RAW_SPINLOCK(outer);
	static DEFINE_SPINLOCK(inner);

	raw_spin_lock(&outer);
	spin_lock(&inner);
	spin_unlock(&inner);
	raw_spin_unlock(&outer);
}

static void read_past_the_end(void)
{
	char *bytes = kzalloc(8, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(bytes);
	if (bytes)
		READ_ONCE(bytes[8]);
	kfree(bytes);
}

static int __init bug_init(void)
{
	int i;

	if (nest)
		nest_locks();
	if (overflow)
		read_past_the_end();
	/* Several, because a stale pointer on some stack can hide one. */
	for (i = 0; leak && i < LEAKS; i++)
		if (!kmalloc(64, GFP_KERNEL))
			return -ENOMEM;
	WARN_ON(warn);
	return 0;
}
module_init(bug_init);

MODULE_DESCRIPTION("Planted bugs");
MODULE_LICENSE("Dual MIT/GPL");
