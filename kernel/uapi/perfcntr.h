/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/perfcntrN.
 *
 * The device file describes the GPU and makes claims. A claim is a file of its own that holds a
 * batch of counters until it is released or closed.
 *
 * Structs are laid out alike for 32-bit and 64-bit callers. An ioctl's argument may grow: its size
 * is part of the request number, a shorter one is extended with zeros, and a longer one gives E2BIG
 * unless the extra bytes are zero. Unknown flags and non-zero padding give EINVAL. Once the GPU is
 * gone, every ioctl gives ENODEV. Times are CLOCK_BOOTTIME.
 */
#ifndef _UAPI_PERFCNTR_H
#define _UAPI_PERFCNTR_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PERFCNTR_IOC_MAX_COUNTERS 256 /* in one claim */
#define PERFCNTR_IOC_MAX_CLAIMS 1024 /* on one device */
#define PERFCNTR_IOC_MAX_STREAMS 64
#define PERFCNTR_IOC_MIN_PERIOD_NS 100000ULL
#define PERFCNTR_IOC_MAX_PERIOD_NS 3600000000000ULL
#define PERFCNTR_IOC_MAX_RING_BYTES (64U << 20)
#define PERFCNTR_IOC_MAX_TOTAL_RING_BYTES (256U << 20)

#define PERFCNTR_IOC_DEVICE_SIMULATED (1U << 0)
#define PERFCNTR_IOC_DEVICE_NEEDS_SYSPROF (1U << 1) /* see PERFCNTR_IOC_HOLD_SYSPROF */
#define PERFCNTR_IOC_DEVICE_AWAKE (1U << 2)

struct perfcntr_ioc_device {
	__u32 chip_id;
	__u32 flags;
	__u32 num_groups;
	__u32 pad;
	__aligned_u64 max_freq_hz; /* 0 if the module does not know it */
	char chip[16];
	char parent[64]; /* the GPU's name on the platform bus */
};

struct perfcntr_ioc_group {
	__u32 index; /* in; the rest is out */
	__u32 num_slots;
	__u32 num_countables;
	__u32 pad;
	char name[16];
};

#define PERFCNTR_IOC_SLOT_RESERVED (1U << 0)
#define PERFCNTR_IOC_SLOT_LIVE (1U << 1)
#define PERFCNTR_IOC_SLOT_UNVERIFIABLE (1U << 2) /* its select does not read back */
#define PERFCNTR_IOC_MAX_HOLDERS 8

struct perfcntr_ioc_holder {
	__s32 pid; /* 0 if it is outside the caller's namespace */
	char comm[16];
};

struct perfcntr_ioc_slot {
	__u32 group; /* in */
	__u32 slot; /* in; the rest is out */
	__u32 select; /* dword offsets */
	__u32 lo;
	__u32 hi;
	__u32 flags;
	__u32 countable;
	__u32 num_holders; /* may exceed the number listed */
	struct perfcntr_ioc_holder holders[PERFCNTR_IOC_MAX_HOLDERS];
};

struct perfcntr_ioc_counter {
	__u32 group; /* in */
	__u32 countable; /* in */
	__u32 slot; /* out */
	__u32 pad;
};

/* The caller programs the groups that are unsafe on a busy GPU: see PERFCNTR_IOC_GET_PENDING. */
#define PERFCNTR_IOC_CLAIM_RING (1U << 0)

struct perfcntr_ioc_claim {
	__aligned_u64 counters_ptr; /* num_counters of struct perfcntr_ioc_counter */
	__u32 num_counters;
	__u32 flags;
	__s32 fd; /* out: the claim, close-on-exec */
	__u32 failed; /* out, with EBUSY or ENOENT: index of the counter at fault */
};

enum perfcntr_ioc_status {
	PERFCNTR_IOC_COUNTING,
	PERFCNTR_IOC_PENDING, /* the select has yet to be written */
	PERFCNTR_IOC_ASLEEP,
	PERFCNTR_IOC_RESET,
	PERFCNTR_IOC_STOLEN,
};

/* Two values differ by an exact count if the first is COUNTING and both have the same gaps. */
struct perfcntr_ioc_value {
	__aligned_u64 total; /* never decreases; stands still during a gap */
	__u32 gaps; /* how often counting was interrupted */
	__u8 status; /* now */
	__u8 last_gap; /* the cause of the latest interruption */
	__u16 pad;
};

struct perfcntr_ioc_read {
	__aligned_u64 values_ptr; /* num_values of struct perfcntr_ioc_value, in claim order */
	__aligned_u64 time_ns; /* out */
	__u32 num_values; /* the claim's number of counters */
	__u32 flags;
};

struct perfcntr_ioc_write {
	__u32 reg;
	__u32 value;
	__u32 pipe; /* 0 none, 1 BR, 2 BV */
	__u32 pad;
};

struct perfcntr_ioc_pending {
	__aligned_u64 writes_ptr; /* room for num_writes of struct perfcntr_ioc_write */
	__aligned_u64 token; /* out */
	__u32 num_writes; /* in: at least the claim's number of counters; out: how many there are */
	__u32 flags;
};

struct perfcntr_ioc_commit {
	__aligned_u64 token;
	__u32 flags;
	__u32 pad;
};

struct perfcntr_ioc_sysprof {
	__s32 drm_fd;
	__u32 flags;
};

struct perfcntr_ioc_stream {
	__aligned_u64 period_ns;
	__u32 capacity; /* in records: a power of two from 2; one is kept for the last record */
	__u32 watermark; /* poll reports POLLIN from this many records: 1 to capacity */
	__u32 flags;
	__u32 map_size; /* out: what to mmap, shared, at offset 0 of the claim */
};

/*
 * The start of a stream's mapping. Head and tail run freely; record n is at
 * data_offset + (n % capacity) * record_size. The kernel reads nothing back but the tail.
 */
struct perfcntr_ioc_ring {
	__u32 head; /* the kernel's: load with acquire */
	__u32 capacity;
	__u32 record_size;
	__u32 data_offset;
	__u32 pad0[12];
	__u32 tail; /* the client's: store with release */
	__u32 pad1[15];
};

struct perfcntr_ioc_record {
	__aligned_u64 time_ns;
	__aligned_u64 lost; /* samples that were due since the previous record and are not here */
	struct perfcntr_ioc_value values[];
};

#define PERFCNTR_IOC_MAGIC 0xbb

/* On the device. */
#define PERFCNTR_IOC_GET_DEVICE _IOWR(PERFCNTR_IOC_MAGIC, 0x00, struct perfcntr_ioc_device)
#define PERFCNTR_IOC_GET_GROUP _IOWR(PERFCNTR_IOC_MAGIC, 0x01, struct perfcntr_ioc_group)
#define PERFCNTR_IOC_GET_SLOT _IOWR(PERFCNTR_IOC_MAGIC, 0x02, struct perfcntr_ioc_slot)
/*
 * Reserve and program a batch, all or nothing. ENOENT: no such group or countable. EBUSY: a group
 * is full. EMFILE: too many claims. ENOLINK: the device needs SYSPROF and nobody holds it.
 */
#define PERFCNTR_IOC_CLAIM _IOWR(PERFCNTR_IOC_MAGIC, 0x03, struct perfcntr_ioc_claim)
/* Hand over a DRM file with SYSPROF set. It is kept while this file or any claim is open. */
#define PERFCNTR_IOC_HOLD_SYSPROF _IOW(PERFCNTR_IOC_MAGIC, 0x04, struct perfcntr_ioc_sysprof)

/* On a claim. After RELEASE they give ENODATA. */
#define PERFCNTR_IOC_READ _IOWR(PERFCNTR_IOC_MAGIC, 0x10, struct perfcntr_ioc_read)
#define PERFCNTR_IOC_RELEASE _IO(PERFCNTR_IOC_MAGIC, 0x11)
/* Get the select writes to submit through the ring; after their fence, commit the token. */
#define PERFCNTR_IOC_GET_PENDING _IOWR(PERFCNTR_IOC_MAGIC, 0x12, struct perfcntr_ioc_pending)
#define PERFCNTR_IOC_COMMIT _IOW(PERFCNTR_IOC_MAGIC, 0x13, struct perfcntr_ioc_commit)
/*
 * Start the claim's one stream, with a first record taken at once. ERANGE: the period or the ring
 * is outside the limits. EUSERS: too many streams, or too much in their rings.
 * EEXIST: it has had one.
 */
#define PERFCNTR_IOC_START_STREAM _IOWR(PERFCNTR_IOC_MAGIC, 0x14, struct perfcntr_ioc_stream)
/* Publish what was sampled, add a last record, and stop. */
#define PERFCNTR_IOC_STOP_STREAM _IO(PERFCNTR_IOC_MAGIC, 0x15)

#endif
