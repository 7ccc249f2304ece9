// SPDX-License-Identifier: MIT
/* Finding msm's render node, and its parameters. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "drm.h"

#if HAVE_LIBDRM
#include <xf86drm.h>
#endif

#define MAX_DRM_DEVICES 64

int perfcntr_ioctl(int fd, unsigned long request, void *arg)
{
	int result;

	do
		result = ioctl(fd, request, arg);
	while (result < 0 && errno == EINTR);
	return result < 0 ? -errno : result;
}

static bool is_msm(int fd)
{
	char name[8] = "";
	struct msm_version version = { .name = name, .name_len = sizeof(name) - 1 };

	return !perfcntr_ioctl(fd, MSM_IOCTL_VERSION, &version) && !strcmp(name, "msm");
}

int perfcntr_drm_get_param(const struct perfcntr_drm *drm, u32 param, uint64_t *value)
{
	struct msm_param request = { .pipe = MSM_PIPE_3D0, .param = param };
	int err = perfcntr_ioctl(drm->fd, MSM_IOCTL_GET_PARAM, &request);

	if (err == -ENXIO)
		return perfcntr_fail(ENXIO,
				     "msm has no working GPU behind %s; its firmware may be "
				     "missing (see dmesg)",
				     drm->path);
	if (err)
		return perfcntr_fail_errno("cannot get parameter %u of %s", param, drm->path);
	*value = request.value;
	return 0;
}

static int identify(struct perfcntr_drm *drm)
{
	uint64_t chip_id = 0, max_freq_hz = 0;
	int err;

	if (!is_msm(drm->fd))
		return perfcntr_fail(ENODEV, "%s is not a render node of the msm driver",
				     drm->path);
	err = perfcntr_drm_get_param(drm, MSM_PARAM_CHIP_ID, &chip_id);
	if (!err)
		err = perfcntr_drm_get_param(drm, MSM_PARAM_MAX_FREQ, &max_freq_hz);
	drm->chip_id = (u32)chip_id; /* a speed bin may sit above */
	drm->max_freq_hz = max_freq_hz;
	return err;
}

int perfcntr_drm_adopt(struct perfcntr_drm *drm, int fd, const char *path)
{
	int err;

	*drm = (struct perfcntr_drm){ .fd = fd };
	snprintf(drm->path, sizeof(drm->path), "%s", path);
	err = identify(drm);
	if (err)
		perfcntr_drm_close(drm);
	return err;
}

static int open_path(struct perfcntr_drm *drm, const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);

	if (fd >= 0)
		return perfcntr_drm_adopt(drm, fd, path);
	if (errno == EACCES)
		return perfcntr_fail(EACCES,
				     "no permission to open %s; run with sudo, or join the group "
				     "that owns it (usually render)",
				     path);
	return perfcntr_fail_errno("cannot open %s", path);
}

#if HAVE_LIBDRM
/* msm drives one GPU at most, but its node belongs to the display: only the driver's name tells. */
static int search(struct perfcntr_drm *drm)
{
	drmDevicePtr devices[MAX_DRM_DEVICES];
	int count = drmGetDevices2(0, devices, MAX_DRM_DEVICES);
	int err = -ENODEV;

	count = min(count, MAX_DRM_DEVICES);
	for (int i = 0; i < count && err == -ENODEV; i++)
		if (devices[i]->bustype == DRM_BUS_PLATFORM &&
		    devices[i]->available_nodes & 1 << DRM_NODE_RENDER)
			err = open_path(drm, devices[i]->nodes[DRM_NODE_RENDER]);
	drmFreeDevices(devices, count);
	return err;
}
#else
/* Builds without libdrm are for phones, which have one render node. */
static int search(struct perfcntr_drm *drm)
{
	int err = open_path(drm, "/dev/dri/renderD128");

	return err == -ENOENT ? -ENODEV : err;
}
#endif

int perfcntr_drm_open(struct perfcntr_drm *drm, const char *path)
{
	int err;

	*drm = (struct perfcntr_drm){ .fd = -1 };
	if (path)
		return open_path(drm, path);
	err = search(drm);
	if (err == -ENODEV)
		return perfcntr_fail(ENODEV, "found no render node of the msm driver in /dev/dri");
	return err;
}

void perfcntr_drm_close(struct perfcntr_drm *drm)
{
	if (drm->fd < 0)
		return;
	/* The file may live on, in the module or in another process. */
	if (drm->queue)
		perfcntr_ioctl(drm->fd, MSM_IOCTL_SUBMITQUEUE_CLOSE, &drm->queue);
	close(drm->fd);
	drm->fd = -1;
}

static int set_sysprof_level(const struct perfcntr_drm *drm, u32 level)
{
	struct msm_param request = {
		.pipe = MSM_PIPE_3D0,
		.param = MSM_PARAM_SYSPROF,
		.value = level,
	};

	return perfcntr_ioctl(drm->fd, MSM_IOCTL_SET_PARAM, &request);
}

void perfcntr_drm_clear_sysprof(const struct perfcntr_drm *drm)
{
	set_sysprof_level(drm, 0);
}

int perfcntr_drm_set_sysprof(const struct perfcntr_drm *drm)
{
	/* SYSPROF's level 2 would hold a runtime PM reference, which blocks hang recovery. */
	int err = set_sysprof_level(drm, 1);

	if (err == -EPERM)
		return perfcntr_fail(EPERM,
				     "msm zeroes the counters at every context switch unless "
				     "SYSPROF is set, and setting it on %s needs CAP_SYS_ADMIN; "
				     "run with sudo",
				     drm->path);
	return err ? perfcntr_fail_errno("cannot set SYSPROF on %s", drm->path) : 0;
}
