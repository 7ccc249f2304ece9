/* SPDX-License-Identifier: MIT */
/*
 * The few DRM and msm ioctls that we use, laid out as in Linux's drm.h and msm_drm.h. No system
 * header will do: libdrm's lacks SYSPROF, and a build without libdrm may have none.
 */
#ifndef PERFCNTR_DRM_ABI_H
#define PERFCNTR_DRM_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>
#include <stddef.h>

#define MSM_PIPE_3D0 0x10

#define MSM_PARAM_CHIP_ID 0x03
#define MSM_PARAM_MAX_FREQ 0x04
#define MSM_PARAM_TIMESTAMP 0x05
#define MSM_PARAM_PRIORITIES 0x07
#define MSM_PARAM_SUSPENDS 0x0a
#define MSM_PARAM_SYSPROF 0x0b
#define MSM_PARAM_VA_START 0x0e
#define MSM_PARAM_VA_SIZE 0x0f

#define MSM_PRIORITIES_PER_RING 3 /* 0 is the highest */

#define MSM_BO_GPU_READONLY 0x00002
#define MSM_BO_WC 0x20000
#define MSM_INFO_GET_OFFSET 0
#define MSM_INFO_GET_IOVA 1
#define MSM_INFO_SET_IOVA 4
#define MSM_SUBMIT_BO_READ 1
#define MSM_SUBMIT_BO_WRITE 2
#define MSM_SUBMIT_CMD_BUF 1
#define MSM_SUBMIT_SUDO 0x10000000
#define MSM_SUBMITQUEUE_VM_BIND 2
#define MSM_VM_BIND_OP_MAP 1
#define MSM_VM_BIND_FENCE_FD_OUT 2

struct msm_version {
	int numbers[3];
	size_t name_len;
	char *name;
	size_t date_len;
	char *date;
	size_t desc_len;
	char *desc;
};

struct msm_gem_close {
	__u32 handle, pad;
};

struct msm_param {
	__u32 pipe, param;
	__u64 value;
	__u32 len, pad;
};

struct msm_gem_new {
	__u64 size;
	__u32 flags, handle;
};

struct msm_gem_info {
	__u32 handle, info;
	__u64 value;
	__u32 len, pad;
};

struct msm_submit_bo {
	__u32 flags, handle;
	__u64 presumed;
};

struct msm_submit_cmd {
	__u32 type, submit_idx, submit_offset, size, pad, nr_relocs;
	__u64 iova; /* with VM_BIND; otherwise it points to the relocations */
};

/* The kernel extends this and the next with zeros. */
struct msm_submit {
	__u32 flags, fence, nr_bos, nr_cmds;
	__u64 bos, cmds;
	__s32 fence_fd;
	__u32 queueid;
};

struct msm_wait_fence {
	__u32 fence, flags;
	__s64 timeout_s, timeout_ns; /* absolute, on CLOCK_MONOTONIC */
	__u32 queueid, pad;
};

struct msm_submitqueue {
	__u32 flags, prio, id;
};

struct msm_prime_handle {
	__u32 handle, flags;
	__s32 fd;
};

struct msm_vm_bind_op {
	__u32 op, handle;
	__u64 obj_offset, iova, range;
	__u32 flags, pad;
};

struct msm_vm_bind {
	__u32 flags, nr_ops;
	__s32 fence_fd;
	__u32 queue_id;
	__u64 in_syncobjs, out_syncobjs;
	__u32 nr_in_syncobjs, nr_out_syncobjs, syncobj_stride, op_stride;
	struct msm_vm_bind_op op;
};

#define MSM_IOCTL_VERSION _IOWR('d', 0x00, struct msm_version)
#define MSM_IOCTL_GEM_CLOSE _IOW('d', 0x09, struct msm_gem_close)
#define MSM_IOCTL_PRIME_HANDLE_TO_FD _IOWR('d', 0x2d, struct msm_prime_handle)
#define MSM_IOCTL_GET_PARAM _IOWR('d', 0x40, struct msm_param)
#define MSM_IOCTL_SET_PARAM _IOW('d', 0x41, struct msm_param)
#define MSM_IOCTL_GEM_NEW _IOWR('d', 0x42, struct msm_gem_new)
#define MSM_IOCTL_GEM_INFO _IOWR('d', 0x43, struct msm_gem_info)
#define MSM_IOCTL_GEM_SUBMIT _IOWR('d', 0x46, struct msm_submit)
#define MSM_IOCTL_WAIT_FENCE _IOW('d', 0x47, struct msm_wait_fence)
#define MSM_IOCTL_SUBMITQUEUE_NEW _IOWR('d', 0x4a, struct msm_submitqueue)
#define MSM_IOCTL_SUBMITQUEUE_CLOSE _IOW('d', 0x4b, __u32)
#define MSM_IOCTL_VM_BIND _IOWR('d', 0x4d, struct msm_vm_bind)

#endif
