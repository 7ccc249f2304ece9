// SPDX-License-Identifier: MIT
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "preload.h"

struct preload {
	const char *built; /* its folder in the build */
	const char *library, *manifest, *layer;
	bool is_opencl_layer, needs_raw_counters;
};

/* Beside the installed program, or in the build folder. NULL if it is in neither. */
static char *find_file(const char *installed, const char *built, const char *name)
{
	const char *const folders[] = { installed, built };
	char *self = realpath("/proc/self/exe", NULL), *found = NULL;
	const char *prefix = self ? dirname(dirname(self)) : "";

	for (size_t i = 0; !found && i < ARRAY_SIZE(folders); i++) {
		char *path = xasprintf("%s/%s/%s", prefix, folders[i], name);

		if (access(path, R_OK))
			free(path);
		else
			found = path;
	}
	free(self);
	return found;
}

static char *prepend(const char *variable, const char *item, char separator)
{
	const char *old = getenv(variable);

	return old && *old ? xasprintf("%s=%s%c%s", variable, item, separator, old) :
			     xasprintf("%s=%s", variable, item);
}

static int settings_for(const struct preload *preload, char **settings)
{
	char *library = find_file(LIBDIR "/perfcntr", preload->built, preload->library), *manifest;
	int status = 0;

	if (!library)
		return fail("this installation lacks %s; build with -Dcapture=true",
			    preload->library);
	if (strpbrk(library, " :"))
		status = fail("cannot preload %s: its path has a space or a colon", library);
	*settings++ = prepend("LD_PRELOAD", library, ':');
	if (preload->is_opencl_layer)
		*settings++ = prepend("OPENCL_LAYERS", library, ':');
	if (preload->needs_raw_counters)
		*settings++ = prepend("TU_DEBUG", "perfcraw", ',');
	/* A program built with AddressSanitizer would refuse to start behind a preloaded library. */
	*settings++ = prepend("ASAN_OPTIONS", "verify_asan_link_order=0", ':');
	manifest = find_file("share/vulkan/explicit_layer.d", preload->built, preload->manifest);
	if (manifest) {
		/* The loader ignores the second where the first is set. */
		*settings++ =
			prepend(getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
				dirname(manifest), ':');
		*settings++ = prepend("VK_INSTANCE_LAYERS", preload->layer, ':');
	}
	free(manifest);
	free(library);
	return status;
}

int preload_settings(char *settings[PRELOAD_SETTINGS])
{
	static const struct preload capture = { "capture", "libperfcntr-capture.so",
						"VkLayer_perfcntr_frames.json",
						"VK_LAYER_PERFCNTR_frames",
						.is_opencl_layer = true };

	return settings_for(&capture, settings);
}

int preload_pass_settings(char *settings[PRELOAD_SETTINGS])
{
	static const struct preload passes = { "passes", "libperfcntr-passes.so",
					       "VkLayer_perfcntr_passes.json",
					       "VK_LAYER_PERFCNTR_passes",
					       .needs_raw_counters = true };

	return settings_for(&passes, settings);
}

int preload_expose_settings(char *settings[PRELOAD_SETTINGS])
{
	static const struct preload expose = { "expose", "libperfcntr-expose.so",
					       "VkLayer_perfcntr_expose.json",
					       "VK_LAYER_PERFCNTR_expose",
					       .needs_raw_counters = true };

	return settings_for(&expose, settings);
}
