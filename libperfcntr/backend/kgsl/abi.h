/* SPDX-License-Identifier: MIT */
/*
 * The layout of KGSL's counter ioctls. Pointers and longs have the caller's width, so a 32-bit
 * build gets the sizes, and with them the request numbers, of the driver's compat interface.
 */
#ifndef PERFCNTR_KGSL_ABI_H
#define PERFCNTR_KGSL_ABI_H

#include <linux/ioctl.h>

#include "common/env.h"

#define KGSL_PROPERTY_DEVICE_INFO 1
#define KGSL_SLOT_FREE 0xffffffffU
#define KGSL_SLOT_BROKEN 0xfffffffeU
#define KGSL_MAX_READ 100

struct kgsl_property {
	u32 type;
	void *value;
	size_t size;
};

struct kgsl_device_info {
	u32 device_id;
	u32 chip_id;
	u32 mmu_enabled;
	unsigned long gmem_base;
	u32 gpu_id;
	size_t gmem_size;
};

struct kgsl_get {
	u32 group;
	u32 countable;
	u32 lo; /* out: dword offsets */
	u32 hi;
	u32 pad;
};

struct kgsl_put {
	u32 group;
	u32 countable;
	u32 pad[2];
};

struct kgsl_query {
	u32 group;
	u32 *countables;
	u32 count;
	u32 num_slots; /* out */
	u32 pad[2];
};

struct kgsl_entry {
	u32 group;
	u32 countable;
	u64 value; /* out: also 0 if no slot counts it */
};

struct kgsl_read {
	struct kgsl_entry *entries;
	u32 count;
	u32 pad[2];
};

#define KGSL_IOCTL_GET_PROPERTY _IOWR(0x09, 0x02, struct kgsl_property)
#define KGSL_IOCTL_GET _IOWR(0x09, 0x38, struct kgsl_get)
#define KGSL_IOCTL_PUT _IOW(0x09, 0x39, struct kgsl_put)
#define KGSL_IOCTL_QUERY _IOWR(0x09, 0x3a, struct kgsl_query)
#define KGSL_IOCTL_READ _IOWR(0x09, 0x3b, struct kgsl_read)

#endif
