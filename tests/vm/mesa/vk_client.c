// SPDX-License-Identifier: MIT
/* A Vulkan program whose work is known exactly. See docs/testing.md. */
#include <string.h>

#include "arguments.h"
#include "vk_client.h"

static const char usage[] = "usage: vk-client submit WORKGROUPS SUBMITS\n"
			    "       vk-client draw VERTICES SUBMITS\n"
			    "       vk-client present WORKGROUPS FRAMES\n"
			    "       vk-client query WORKGROUPS PREFIX";

static void submit_repeatedly(const struct gpu *gpu, uint32_t workgroups, uint32_t submits)
{
	gpu_begin(gpu);
	gpu_dispatch(gpu, workgroups);
	CHECK(vkEndCommandBuffer(gpu->commands));
	for (uint32_t i = 0; i < submits; i++)
		gpu_submit(gpu, NULL);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 4 ? argv[1] : "";
	struct gpu gpu;

	if (!strcmp(mode, "submit")) {
		gpu_open(&gpu, FOR_SUBMITS);
		submit_repeatedly(&gpu, parse_count(argv[2]), parse_count(argv[3]));
	} else if (!strcmp(mode, "draw")) {
		gpu_open(&gpu, FOR_SUBMITS);
		draw_repeatedly(&gpu, parse_count(argv[2]), parse_count(argv[3]));
	} else if (!strcmp(mode, "present")) {
		gpu_open(&gpu, FOR_PRESENTS);
		present_frames(&gpu, parse_count(argv[2]), parse_count(argv[3]));
	} else if (!strcmp(mode, "query")) {
		gpu_open(&gpu, FOR_QUERIES);
		query_counters(&gpu, parse_count(argv[2]), argv[3]);
	} else {
		errx(2, "%s", usage);
	}
	gpu_close(&gpu);
	return 0;
}
