// SPDX-License-Identifier: MIT
/*
 * Preloaded below the capture library, this makes /dev/zero look like the render node of a driver
 * other than msm. It answers every request, and prints those that are the driver's own.
 */
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "backend/drm/drm_abi.h"
#include "common/env.h"

#define DEV_ZERO makedev(1, 5)
#define RENDER_NODE makedev(226, 129)

int ioctl(int fd, unsigned long request, ...);

int fstat(int fd, struct stat *buf)
{
	int result = (int)syscall(SYS_fstat, fd, buf);

	if (!result && S_ISCHR(buf->st_mode) && buf->st_rdev == DEV_ZERO)
		buf->st_rdev = RENDER_NODE;
	return result;
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	struct stat file;
	void *argument;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	if (fstat(fd, &file) || file.st_rdev != RENDER_NODE)
		return (int)syscall(SYS_ioctl, fd, request, argument);
	if ((u32)request == MSM_IOCTL_VERSION) {
		struct msm_version *version = argument;

		memcpy(version->name, "other", min(version->name_len, strlen("other")));
	} else {
		dprintf(STDERR_FILENO, "other driver: request %#lx\n", _IOC_NR(request));
	}
	if ((u32)request == MSM_IOCTL_GEM_SUBMIT)
		dprintf(STDERR_FILENO, "other driver: %u commands\n",
			((struct msm_submit *)argument)->nr_cmds);
	return 0;
}
