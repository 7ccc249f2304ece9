// SPDX-License-Identifier: MIT
/* A Vulkan program whose work is known exactly. See docs/testing.md. */
#include <string.h>

#include "arguments.h"
#include "vk_client.h"

static const char usage[] = "usage: vk-client submit WORKGROUPS SUBMITS\n"
			    "       vk-client draw VERTICES SUBMITS\n"
			    "       vk-client label WORKGROUPS ROUNDS\n"
			    "       vk-client reopen WORKGROUPS DEVICES\n"
			    "       vk-client present WORKGROUPS FRAMES\n"
			    "       vk-client query WORKGROUPS PREFIX\n"
			    "       vk-client time QUERIES PREFIX";

static void submit_repeatedly(const struct gpu *gpu, uint32_t workgroups, uint32_t submits)
{
	gpu_begin(gpu);
	gpu_dispatch(gpu, workgroups);
	CHECK(vkEndCommandBuffer(gpu->commands));
	for (uint32_t i = 0; i < submits; i++)
		gpu_submit(gpu, NULL);
}

/* One submit outside any label, one in "outer", and two in "inner" within that. */
static void submit_in_labels(const struct gpu *gpu, uint32_t workgroups, uint32_t rounds)
{
	PFN_vkQueueBeginDebugUtilsLabelEXT begin = LOOK_UP(gpu, vkQueueBeginDebugUtilsLabelEXT);
	PFN_vkQueueEndDebugUtilsLabelEXT end = LOOK_UP(gpu, vkQueueEndDebugUtilsLabelEXT);
	VkDebugUtilsLabelEXT label = { .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT };

	for (uint32_t i = 0; i < rounds; i++) {
		submit_repeatedly(gpu, workgroups, 1);
		label.pLabelName = "outer";
		begin(gpu->queue, &label);
		submit_repeatedly(gpu, workgroups, 1);
		label.pLabelName = "inner";
		begin(gpu->queue, &label);
		submit_repeatedly(gpu, workgroups, 2);
		end(gpu->queue);
		end(gpu->queue);
	}
}

/* Two submits on each device, whose files take the numbers of the one before. */
static void submit_on_new_devices(struct gpu *gpu, uint32_t workgroups, uint32_t devices)
{
	submit_repeatedly(gpu, workgroups, 2);
	for (uint32_t i = 1; i < devices; i++) {
		gpu_close(gpu);
		gpu_open(gpu, FOR_SUBMITS);
		submit_repeatedly(gpu, workgroups, 2);
	}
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
	} else if (!strcmp(mode, "label")) {
		gpu_open(&gpu, FOR_LABELS);
		submit_in_labels(&gpu, parse_count(argv[2]), parse_count(argv[3]));
	} else if (!strcmp(mode, "reopen")) {
		gpu_open(&gpu, FOR_SUBMITS);
		submit_on_new_devices(&gpu, parse_count(argv[2]), parse_count(argv[3]));
	} else if (!strcmp(mode, "present")) {
		gpu_open(&gpu, FOR_PRESENTS);
		present_frames(&gpu, parse_count(argv[2]), parse_count(argv[3]));
	} else if (!strcmp(mode, "query")) {
		gpu_open(&gpu, FOR_QUERIES);
		query_counters(&gpu, parse_count(argv[2]), argv[3]);
	} else if (!strcmp(mode, "time")) {
		gpu_open(&gpu, FOR_QUERIES);
		time_queries(&gpu, parse_count(argv[2]), argv[3]);
	} else {
		errx(2, "%s", usage);
	}
	gpu_close(&gpu);
	return 0;
}
