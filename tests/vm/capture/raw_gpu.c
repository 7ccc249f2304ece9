// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/mman.h>

#include "raw_gpu.h"

struct gpu add_buffer(int fd)
{
	struct msm_gem_new buffer = { .size = 4096, .flags = MSM_BO_WC };
	struct msm_gem_info info = { .info = MSM_INFO_GET_OFFSET };
	struct gpu gpu = { .fd = fd };

	MUST(!ioctl(fd, MSM_IOCTL_GEM_NEW, &buffer));
	gpu.handle = info.handle = buffer.handle;
	MUST(!ioctl(fd, MSM_IOCTL_GEM_INFO, &info));
	gpu.words = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)info.value);
	MUST(gpu.words != MAP_FAILED);
	return gpu;
}

struct gpu open_gpu(void)
{
	return add_buffer(open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC));
}

void await_fence(const struct gpu *gpu, u32 fence)
{
	struct msm_wait_fence wait = { .fence = fence, .timeout_s = INT32_MAX };

	MUST(!ioctl(gpu->fd, MSM_IOCTL_WAIT_FENCE, &wait));
}
