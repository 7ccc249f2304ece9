// SPDX-License-Identifier: MIT
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "preload.h"

#define LIBRARY "libperfcntr-capture.so"
#define MANIFEST "VkLayer_perfcntr_frames.json"

/* Beside the installed program, or in the build folder. NULL if it is in neither. */
static char *find_file(const char *installed, const char *name)
{
	const char *const folders[] = { installed, "capture" };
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

static char *prepend(const char *variable, const char *item)
{
	const char *old = getenv(variable);

	return old && *old ? xasprintf("%s=%s:%s", variable, item, old) :
			     xasprintf("%s=%s", variable, item);
}

int preload_settings(char *settings[PRELOAD_SETTINGS])
{
	char *library = find_file(LIBDIR "/perfcntr", LIBRARY), *manifest;
	int status = 0;

	if (!library)
		return fail("this installation lacks " LIBRARY "; build with -Dcapture=true");
	if (strpbrk(library, " :"))
		status = fail("cannot preload %s: its path has a space or a colon", library);
	*settings++ = prepend("LD_PRELOAD", library);
	*settings++ = prepend("OPENCL_LAYERS", library);
	/* A program built with AddressSanitizer would refuse to start behind a preloaded library. */
	*settings++ = prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
	manifest = find_file("share/vulkan/explicit_layer.d", MANIFEST);
	if (manifest) {
		/* The loader ignores the second where the first is set. */
		*settings++ =
			prepend(getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
				dirname(manifest));
		*settings++ = prepend("VK_INSTANCE_LAYERS", "VK_LAYER_PERFCNTR_frames");
	}
	free(manifest);
	free(library);
	return status;
}
