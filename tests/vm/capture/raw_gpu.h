/* SPDX-License-Identifier: MIT */
/* An msm file that is used with no driver in between. Any failure ends the program. */
#ifndef RAW_GPU_H
#define RAW_GPU_H

#include <err.h>
#include <sys/ioctl.h>

#include "backend/drm/drm_abi.h"
#include "backend/drm/packets.h"

#define MUST(holds) ((holds) ? (void)0 : err(1, "%s:%d", __FILE__, __LINE__))

/* The file, with one page for commands. */
struct gpu {
	int fd;
	u32 handle, *words;
};

struct gpu open_gpu(void);
/* Another page in the same file. */
struct gpu add_buffer(int fd);
void await_fence(const struct gpu *gpu, u32 fence);

#endif
