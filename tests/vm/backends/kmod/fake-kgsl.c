// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A stand-in for /dev/kgsl-3d0 with an a7xx's groups. It shares no definition with the library: the
 * request numbers and byte offsets are written out. A misuse gives a warning, which fails the run.
 *
 * Every microsecond, CP's countable 0 gains mhz, and with ticking=1 every other gains its id + 1.
 * A read after idle_ms with none finds that the GPU has restarted, which clears the bus counters.
 * /dev/bystander warns if it is opened.
 */
#include <linux/compat.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#define GROUPS 0x37
#define GROUP_CP 0
#define GROUP_VPC 5
#define GROUP_BUS 0xd
#define SLOTS 24
#define FREE 0xffffffff
#define BROKEN 0xfffffffe
#define MAX_READ 100

static const u8 group_size[GROUPS] = {
	[0x00] = 14, [0x01] = 4, [0x02] = 8,  [0x03] = 8,  [0x04] = 6,	    [0x05] = 6,
	[0x06] = 4,  [0x07] = 4, [0x08] = 12, [0x09] = 12, [0x0a] = 24,	    [0x0b] = 8,
	[0x17] = 2,  [0x18] = 5, [0x19] = 4,  [0x1a] = 4,  [0x2b] = 4,	    [0x2c] = 7,
	[0x2d] = 8,  [0x2e] = 8, [0x2f] = 6,  [0x30] = 6,  [0x31] = 12,	    [0x32] = 2,
	[0x33] = 4,  [0x34] = 4, [0x35] = 4,  [0x36] = 6,  [GROUP_BUS] = 4,
};

static unsigned int chip_id = 0x43050a01;
module_param(chip_id, uint, 0644);
static unsigned int known_groups = GROUPS;
module_param(known_groups, uint, 0644);
static bool ticking;
module_param(ticking, bool, 0644);
static unsigned int mhz = 500;
module_param(mhz, uint, 0644);
static unsigned int idle_ms; /* 0: for ever */
module_param(idle_ms, uint, 0644);

struct slot {
	u32 countable; /* what the driver believes */
	u32 select; /* what the hardware counts */
	u32 users;
	u64 value;
};

struct client {
	u16 held[GROUPS][SLOTS];
};

static DEFINE_MUTEX(lock);
static struct slot slots[GROUPS][SLOTS];
static bool switched_on;
static u64 counted_us, last_read_us;
static unsigned int starts;

static void pass_time(void)
{
	u64 us = div_u64(ktime_get_boottime_ns(), NSEC_PER_USEC) - counted_us;

	counted_us += us;
	for (u32 group = 0; group < GROUPS; group++) {
		for (struct slot *slot = slots[group]; slot < slots[group] + SLOTS; slot++) {
			if (group == GROUP_CP && !slot->select)
				slot->value += mhz * us;
			else if (ticking)
				slot->value += (slot->select + 1) * us;
		}
	}
}

static void restart(void)
{
	starts++;
	for (u32 i = 0; i < SLOTS; i++)
		slots[GROUP_BUS][i].value = 0;
}

static int find(u32 group, u32 countable)
{
	int i = group_size[group] - 1;

	while (i >= 0 && slots[group][i].countable != countable)
		i--;
	return i;
}

static int take(u32 group, u32 countable)
{
	int i = find(group, countable);

	if (i < 0) {
		i = find(group, FREE);
		if (i < 0)
			return -EBUSY;
		slots[group][i].countable = countable;
		/* The real driver's table has the wrong register for this one. */
		slots[group][group == GROUP_VPC && i == 2 ? 1 : i].select = countable;
	}
	slots[group][i].users++;
	return i;
}

static void drop(struct client *client, u32 group, u32 i)
{
	client->held[group][i]--;
	if (!--slots[group][i].users)
		slots[group][i].countable = FREE;
}

/* Arguments are arrays of words, in which a pointer or a size takes @wide of them. */
static void __user *pointer_at(const u32 *words, u32 wide)
{
	return u64_to_user_ptr(words[0] | (wide == 2 ? (u64)words[1] << 32 : 0));
}

static int get_property(const u32 *args, u32 wide)
{
	u32 info[10] = { 1, chip_id, 1 }, size = wide == 2 ? 40 : 24;

	if (WARN_ON(args[0] != 1 || args[2 * wide] != size))
		return -EINVAL;
	return copy_to_user(pointer_at(args + wide, wide), info, size) ? -EFAULT : 0;
}

static int get(struct client *client, u32 *args)
{
	int i;

	if (WARN_ON(args[4] || args[1] > 0xff) || args[0] >= known_groups)
		return -EINVAL;
	i = take(args[0], args[1]);
	if (i < 0)
		return i;
	WARN(args[0] == GROUP_VPC && i == 2, "this select corrupts VPC slot 1");
	client->held[args[0]][i]++;
	args[2] = 0x300 + 2 * (args[0] * SLOTS + i);
	args[3] = args[2] + 1;
	return 0;
}

static int put(struct client *client, const u32 *args)
{
	int i;

	if (WARN_ON(args[2] || args[3] || args[0] >= known_groups))
		return -EINVAL;
	i = find(args[0], args[1]);
	if (i < 0)
		return -ENODEV;
	if (WARN_ON(!client->held[args[0]][i]))
		return -ENODEV;
	drop(client, args[0], i);
	return 0;
}

static int query(u32 *args, u32 wide)
{
	u32 __user *list = pointer_at(args + wide, wide);
	u32 group = args[0], *rest = args + 2 * wide;

	if (WARN_ON(rest[2] || rest[3]) || group >= known_groups)
		return -EINVAL;
	rest[1] = group_size[group];
	for (u32 i = 0; list && i < min(rest[0], rest[1]); i++)
		if (put_user(slots[group][i].countable, list + i))
			return -EFAULT;
	return 0;
}

static int read_entries(const u32 *args, u32 wide)
{
	struct {
		u32 group, countable;
		u64 value;
	} entry, __user *entries = pointer_at(args, wide);
	u32 count = args[wide];

	if (!switched_on)
		return -EPERM;
	if (WARN_ON(count > MAX_READ || args[wide + 1] || args[wide + 2]) || !count)
		return -EINVAL;
	if (idle_ms && counted_us - last_read_us > idle_ms * USEC_PER_MSEC)
		restart();
	last_read_us = counted_us;
	for (; count--; entries++) {
		int i;

		if (copy_from_user(&entry, entries, sizeof(entry)))
			return -EFAULT;
		if (WARN_ON(entry.group >= known_groups))
			return -EINVAL;
		i = find(entry.group, entry.countable);
		entry.value = i < 0 ? 0 : slots[entry.group][i].value;
		if (copy_to_user(entries, &entry, sizeof(entry)))
			return -EFAULT;
	}
	return 0;
}

static int dispatch(struct client *client, unsigned int request, u32 *args, u32 wide)
{
	if (request == (wide == 2 ? 0xc0180902 : 0xc00c0902))
		return get_property(args, wide);
	if (request == 0xc0140938)
		return get(client, args);
	if (request == 0x40100939)
		return put(client, args);
	if (request == (wide == 2 ? 0xc020093a : 0xc018093a))
		return query(args, wide);
	if (request == (wide == 2 ? 0xc018093b : 0xc010093b))
		return read_entries(args, wide);
	WARN(1, "unknown request %#x", request);
	return -ENOTTY;
}

static long kgsl_ioctl(struct file *file, unsigned int request, unsigned long address)
{
	u32 args[8] = {}, size = min_t(u32, _IOC_SIZE(request), sizeof(args));
	int err;

	if (copy_from_user(args, (void __user *)address, size))
		return -EFAULT;
	mutex_lock(&lock);
	pass_time();
	err = dispatch(file->private_data, request, args, in_compat_syscall() ? 1 : 2);
	mutex_unlock(&lock);
	if (!err && _IOC_DIR(request) & _IOC_READ &&
	    copy_to_user((void __user *)address, args, size))
		return -EFAULT;
	return err;
}

static int kgsl_open(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc(sizeof(struct client), GFP_KERNEL);
	return file->private_data ? 0 : -ENOMEM;
}

static int kgsl_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	mutex_lock(&lock);
	for (u32 group = 0; group < GROUPS; group++)
		for (u32 i = 0; i < SLOTS; i++)
			while (client->held[group][i])
				drop(client, group, i);
	mutex_unlock(&lock);
	kfree(client);
	return 0;
}

static const struct file_operations kgsl_fops = {
	.owner = THIS_MODULE,
	.open = kgsl_open,
	.release = kgsl_release,
	.unlocked_ioctl = kgsl_ioctl,
	.compat_ioctl = kgsl_ioctl,
};

/* Counters start far from 0, so that a missing baseline shows. */
static void reset(void)
{
	for (u32 group = 0; group < GROUPS; group++)
		for (u32 i = 0; i < SLOTS; i++)
			slots[group][i] = (struct slot){ .countable = FREE, .value = 0xfffffff0 };
	take(GROUP_CP, 0);
	/* The real driver scales the bus by these. */
	take(GROUP_BUS, 34);
	take(GROUP_BUS, 35);
	take(GROUP_BUS, 46);
	take(GROUP_BUS, 47);
}

static int obey(const char *command)
{
	u32 group, id;
	u64 events;

	if (sysfs_streq(command, "reset")) {
		reset();
	} else if (sysfs_streq(command, "restart")) {
		restart();
	} else if (sysfs_streq(command, "zero")) {
		for (group = 0; group < GROUPS; group++)
			for (u32 i = 0; i < SLOTS; i++)
				slots[group][i].value = 0;
	} else if (sscanf(command, "count %i %u %llu", &group, &id, &events) == 3 &&
		   group < GROUPS) {
		for (u32 i = 0; i < SLOTS; i++)
			slots[group][i].value += slots[group][i].select == id ? events : 0;
	} else if (sscanf(command, "hold %i %u", &group, &id) == 2 && group < GROUPS) {
		return min(take(group, id), 0);
	} else if (sscanf(command, "break %i %u", &group, &id) == 2 && group < GROUPS &&
		   id < SLOTS) {
		slots[group][id].countable = BROKEN;
	} else {
		return -EINVAL;
	}
	return 0;
}

/* reset | restart | zero | count GROUP ID EVENTS | hold GROUP ID | break GROUP SLOT */
static ssize_t control_store(struct device *dev, struct device_attribute *attr, const char *text,
			     size_t size)
{
	int err;

	mutex_lock(&lock);
	pass_time();
	err = obey(text);
	mutex_unlock(&lock);
	return err ? err : size;
}
static DEVICE_ATTR_WO(control);

static ssize_t perfcounter_show(struct device *dev, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%d\n", switched_on);
}

static ssize_t perfcounter_store(struct device *dev, struct device_attribute *attr,
				 const char *text, size_t size)
{
	return kstrtobool(text, &switched_on) ?: size;
}
static DEVICE_ATTR_RW(perfcounter);

static ssize_t gpu_available_frequencies_show(struct device *dev, struct device_attribute *attr,
					      char *text)
{
	return sysfs_emit(text, "680000000 615000000 220000000 \n");
}
static DEVICE_ATTR_RO(gpu_available_frequencies);

static ssize_t reset_count_show(struct device *dev, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%u\n", starts);
}
static DEVICE_ATTR_RO(reset_count);

static struct attribute *kgsl_attrs[] = {
	&dev_attr_reset_count.attr,
	&dev_attr_control.attr,
	&dev_attr_perfcounter.attr,
	&dev_attr_gpu_available_frequencies.attr,
	NULL,
};
ATTRIBUTE_GROUPS(kgsl);

static int bystander_open(struct inode *inode, struct file *file)
{
	WARN(1, "an unrelated device was opened");
	return -EIO;
}

static const struct file_operations bystander_fops = { .open = bystander_open };
static struct miscdevice bystander = { MISC_DYNAMIC_MINOR, "bystander", &bystander_fops };
static struct class kgsl_class = { .name = "kgsl", .dev_groups = kgsl_groups };

/* There is no way out, and so no undoing: a guest that fails here is thrown away. */
static int __init fake_kgsl_init(void)
{
	int major = register_chrdev(0, "kgsl", &kgsl_fops);
	int err = major < 0 ? major : class_register(&kgsl_class);

	if (err)
		return err;
	reset();
	err = PTR_ERR_OR_ZERO(device_create(&kgsl_class, NULL, MKDEV(major, 0), NULL, "kgsl-3d0"));
	return err ? err : misc_register(&bystander);
}
module_init(fake_kgsl_init);

MODULE_DESCRIPTION("A strict stand-in for KGSL's counter ioctls");
MODULE_LICENSE("Dual MIT/GPL");
