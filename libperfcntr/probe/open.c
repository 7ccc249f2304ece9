// SPDX-License-Identifier: MIT
/* From a device's name, or its absence, to the back end that serves it. */
#include "base/text.h"
#include "probe.h"

static const char *environment(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static int open_any(const char *spec, const struct perfcntr_open_opts *opts,
		    struct perfcntr_device **device)
{
	const char *shared = spec ? NULL : environment(PERFCNTR_SHARED_ENV);

	if (shared && starts_with(shared, PERFCNTR_SHARED_MODULE))
		return perfcntr_module_open_shared(shared, device);
	if (!spec)
		spec = shared ? shared : environment("PERFCNTR_DEVICE");
	if (spec && starts_with(spec, "sim") && strchr(":,", spec[3]))
		return perfcntr_sim_open(spec, device);
	return perfcntr_open_node(spec, opts, device);
}

int perfcntr_device_open(const char *spec, const struct perfcntr_open_opts *user_opts,
			 struct perfcntr_device **device)
{
	struct perfcntr_open_opts opts;
	int err = perfcntr_copy_in(&opts, sizeof(opts), user_opts);

	opts.size = sizeof(opts);
	if (!err)
		err = open_any(spec, &opts, device);
	if (!err)
		pthread_mutex_init(&(*device)->lock, NULL);
	return err;
}
