// SPDX-License-Identifier: MIT
/* Opening /dev/perfcntrN beside its render node, and handing both to a child. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "module.h"

int perfcntr_module_fail(const struct perfcntr_device *device, int err, const char *what)
{
	if (err == -ENODEV)
		return perfcntr_fail(ENODEV, "the GPU behind %s is gone", device->path);
	return perfcntr_fail(-err, "cannot %s on %s: %s", what, device->path, strerror(-err));
}

static void close_device(struct perfcntr_device *device)
{
	struct perfcntr_module *module = perfcntr_module_of(device);

	perfcntr_drm_close(&module->drm);
	close(module->fd);
	free(module);
}

static int describe_slot(struct perfcntr_device *device, u32 group, u32 slot,
			 struct perfcntr_slot_info *info)
{
	struct perfcntr_ioc_slot request = { .group = group, .slot = slot };
	int err = perfcntr_ioctl(perfcntr_module_of(device)->fd, PERFCNTR_IOC_GET_SLOT, &request);

	if (err)
		return perfcntr_module_fail(device, err, "describe a slot");
	perfcntr_slot_from_uapi(device->chip, &request, info);
	return 0;
}

/* Returns 0 unless @fd is a character device. */
static u64 device_number(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISCHR(status.st_mode) ? status.st_rdev : 0;
}

/* The value is "module:FD,DEVICE_NUMBER,DRM_FD,DEVICE_NUMBER,PATH". */
static int share(struct perfcntr_device *device)
{
	const struct perfcntr_module *module = perfcntr_module_of(device);
	int drm_fd = module->drm.fd;

	if (fcntl(module->fd, F_SETFD, 0) || (drm_fd >= 0 && fcntl(drm_fd, F_SETFD, 0)))
		return perfcntr_fail_errno("cannot share %s", device->path);
	snprintf(device->shared, sizeof(device->shared),
		 PERFCNTR_SHARED_ENV "=" PERFCNTR_SHARED_MODULE "%d,%llu,%d,%llu,%.200s",
		 module->fd, device_number(module->fd), drm_fd, device_number(drm_fd),
		 device->path);
	return 0;
}

static const struct perfcntr_backend backend = {
	.name = "module",
	.close = close_device,
	.describe_slot = describe_slot,
	.claim = perfcntr_module_claim,
	.release = perfcntr_module_release,
	.read = perfcntr_module_read,
	.start_stream = perfcntr_module_start_stream,
	.wait_stream = perfcntr_module_wait_stream,
	.next_record = perfcntr_module_next_record,
	.stop_stream = perfcntr_module_stop_stream,
	.share = share,
};

static int identify(struct perfcntr_module *module, u32 *flags)
{
	struct perfcntr_device *device = &module->device;
	struct perfcntr_ioc_device info = { 0 };
	int err = perfcntr_ioctl(module->fd, PERFCNTR_IOC_GET_DEVICE, &info);

	if (err == -ENOTTY || err == -EINVAL)
		return perfcntr_fail(ENODEV, "%s is not a perfcntr device", device->path);
	if (err)
		return perfcntr_module_fail(device, err, "describe the GPU");
	info.chip[sizeof(info.chip) - 1] = '\0';
	device->chip = perfcntr_table_chip_by_name(info.chip);
	if (!device->chip || device->chip->gen->num_groups != info.num_groups)
		return perfcntr_fail(EPROTO,
				     "this libperfcntr lacks the module's tables for the %s at %s; "
				     "build both from the same release",
				     info.chip, device->path);
	device->max_freq_hz = info.max_freq_hz;
	device->simulated = info.flags & PERFCNTR_IOC_DEVICE_SIMULATED;
	*flags = info.flags;
	return 0;
}

/* Takes over @fd, even on failure. */
static int new_module(int fd, const char *path, struct perfcntr_module **made)
{
	struct perfcntr_module *module = calloc(1, sizeof(*module));

	if (!module) {
		close(fd);
		return perfcntr_no_memory();
	}
	module->fd = fd;
	module->drm.fd = -1;
	module->device.backend = &backend;
	module->device.capabilities = PERFCNTR_CAN_READ_NOW | PERFCNTR_CAN_SHARE |
				      PERFCNTR_CAN_STREAM | PERFCNTR_CAN_NAME_HOLDERS;
	snprintf(module->device.path, sizeof(module->device.path), "%s", path);
	*made = module;
	return 0;
}

static int match_render_node(struct perfcntr_module *module)
{
	struct perfcntr_device *device = &module->device;

	if (perfcntr_table_chip_by_id(module->drm.chip_id) != device->chip)
		return perfcntr_fail(ENODEV, "%s is chip %08x, not the %s at %s", module->drm.path,
				     module->drm.chip_id, device->chip->name, device->path);
	device->max_freq_hz = module->drm.max_freq_hz;
	return 0;
}

static int hold_sysprof(struct perfcntr_module *module)
{
	struct perfcntr_ioc_sysprof request = { .drm_fd = module->drm.fd };
	int err = perfcntr_drm_set_sysprof(&module->drm);

	/* Jobs that are in the ring already still zero the counters: let them pass. */
	if (!err)
		err = perfcntr_drm_wake(&module->drm);
	if (err)
		return err;
	err = perfcntr_ioctl(module->fd, PERFCNTR_IOC_HOLD_SYSPROF, &request);
	return err ? perfcntr_module_fail(&module->device, err, "hold SYSPROF") : 0;
}

static int finish_open(struct perfcntr_module *module, int err, struct perfcntr_device **device)
{
	if (err)
		close_device(&module->device);
	else
		*device = &module->device;
	return err;
}

int perfcntr_module_open(const char *path, const struct perfcntr_open_opts *opts,
			 struct perfcntr_device **device)
{
	int err, fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	struct perfcntr_module *module;
	u32 flags = 0;

	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return perfcntr_fail(errno,
				     "no permission to open %s: GPU counters reveal what other "
				     "programs draw, so they need CAP_PERFMON; run with sudo",
				     path);
	if (fd < 0)
		return perfcntr_fail_errno("cannot open %s", path);
	err = new_module(fd, path, &module);
	if (err)
		return err;
	err = identify(module, &flags);
	if (err || module->device.simulated)
		return finish_open(module, err, device);

	err = perfcntr_drm_open(&module->drm, opts->render_node);
	if (!err)
		err = match_render_node(module);
	if (!err && (flags & PERFCNTR_IOC_DEVICE_NEEDS_SYSPROF))
		err = hold_sysprof(module);
	return finish_open(module, err, device);
}

static bool take_number(const char **text, long long *number)
{
	char *end;

	*number = strtoll(*text, &end, 10);
	if (end == *text || *end != ',')
		return false;
	*text = end + 1;
	return true;
}

/*
 * Returns a copy, so that the inherited file stays open for the next call. A program in between may
 * have closed it and used its number for something else, which must not get our ioctls.
 */
static int inherit(long long fd, long long number)
{
	int copy = fd == (int)fd ? fcntl((int)fd, F_DUPFD_CLOEXEC, 0) : -1;

	if (copy >= 0 && number && device_number(copy) == (u64)number)
		return copy;
	if (copy < 0 && errno == EMFILE)
		return perfcntr_fail_errno("cannot open the shared device");
	if (copy >= 0)
		close(copy);
	return perfcntr_fail(EBADF,
			     "file %lld, which " PERFCNTR_SHARED_ENV " names, is no longer the "
			     "shared device; a program in between may have closed it",
			     fd);
}

int perfcntr_module_open_shared(const char *shared, struct perfcntr_device **device)
{
	long long their_fd, number, their_drm_fd, drm_number;
	struct perfcntr_module *module;
	const char *text = shared + strlen(PERFCNTR_SHARED_MODULE);
	int err, fd;
	u32 flags;

	if (!take_number(&text, &their_fd) || !take_number(&text, &number) ||
	    !take_number(&text, &their_drm_fd) || !take_number(&text, &drm_number))
		return perfcntr_fail(EINVAL, PERFCNTR_SHARED_ENV " is malformed: %s", shared);
	fd = inherit(their_fd, number);
	err = fd < 0 ? fd : new_module(fd, text, &module);
	if (err)
		return err;
	err = identify(module, &flags);
	if (err || module->device.simulated)
		return finish_open(module, err, device);

	/* The device's file holds SYSPROF already. */
	fd = inherit(their_drm_fd, drm_number);
	err = fd < 0 ? fd : perfcntr_drm_adopt(&module->drm, fd, "the shared render node");
	if (!err)
		err = match_render_node(module);
	return finish_open(module, err, device);
}
