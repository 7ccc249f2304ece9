// SPDX-License-Identifier: MIT
/*
 * vk-metrics SIZE asks for all that VK_KHR_performance_query lists, as a debugger would. Query N
 * holds N + 1 times SIZE: workgroups in the first two, and vertices in a render pass in the others.
 */
#include <err.h>
#include <stdio.h>

#include "arguments.h"
#include "vk_client.h"

#define QUERIES 4

static VkPerformanceCounterResultKHR results[QUERIES][MAX_COUNTERS];
static uint32_t indices[MAX_COUNTERS];

static void choose_all(const struct counter_list *list)
{
	for (uint32_t i = 0; i < list->count; i++) {
		indices[i] = i;
		if (list->counters[i].scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
		    list->counters[i].storage != VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR)
			errx(1, "%s is not a double for one command", list->texts[i].name);
	}
}

static void record(const struct gpu *gpu, VkQueryPool pool, const VkRenderPassBeginInfo *pass,
		   VkPipeline pipeline, uint32_t size)
{
	gpu_begin(gpu);
	for (uint32_t query = 0; query < QUERIES; query++) {
		if (query == QUERIES / 2) {
			vkCmdBeginRenderPass(gpu->commands, pass, VK_SUBPASS_CONTENTS_INLINE);
			vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
		}
		vkCmdBeginQuery(gpu->commands, pool, query, 0);
		if (query < QUERIES / 2)
			gpu_dispatch(gpu, size * (query + 1));
		else
			vkCmdDraw(gpu->commands, size * (query + 1), 1, 0, 0);
		vkCmdEndQuery(gpu->commands, pool, query);
	}
	vkCmdEndRenderPass(gpu->commands);
	CHECK(vkEndCommandBuffer(gpu->commands));
}

static void replay(const struct gpu *gpu, struct counter_pool pool, uint32_t size)
{
	VkRenderPassBeginInfo pass = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderPass = make_pass(gpu),
		.renderArea.extent = { 32, 32 },
	};
	VkPipeline pipeline = make_draw_pipeline(gpu, pass.renderPass);

	pass.framebuffer = make_framebuffer(gpu, pass.renderPass);
	record(gpu, pool.handle, &pass, pipeline, size);
	submit_each_pass(gpu, pool);
	vkDestroyPipeline(gpu->device, pipeline, NULL);
	vkDestroyFramebuffer(gpu->device, pass.framebuffer, NULL);
	vkDestroyRenderPass(gpu->device, pass.renderPass, NULL);
}

int main(int argc, char **argv)
{
	const struct counter_list *list;
	struct counter_pool pool;
	struct gpu gpu;

	if (argc != 2)
		errx(2, "usage: vk-metrics SIZE");
	gpu_open(&gpu, FOR_QUERIES);
	list = list_counters(&gpu);
	choose_all(list);
	lock_profiling(&gpu);
	pool = make_counter_pool(&gpu, indices, list->count, QUERIES);
	replay(&gpu, pool, parse_count(argv[1]));
	CHECK(vkGetQueryPoolResults(gpu.device, pool.handle, 0, QUERIES, sizeof(results), results,
				    sizeof(*results), VK_QUERY_RESULT_WAIT_BIT));

	printf("passes %u\n", pool.passes);
	for (uint32_t i = 0; i < list->count; i++) {
		printf("%s %s", list->texts[i].category, list->texts[i].name);
		for (uint32_t query = 0; query < QUERIES; query++)
			printf(" %.17g", results[query][i].float64);
		putchar('\n');
	}
	vkDestroyQueryPool(gpu.device, pool.handle, NULL);
	vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &gpu.commands);
	LOOK_UP(&gpu, vkReleaseProfilingLockKHR)(gpu.device);
	gpu_close(&gpu);
	return 0;
}
