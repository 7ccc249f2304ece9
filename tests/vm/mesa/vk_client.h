/* SPDX-License-Identifier: MIT */
/* The parts of vk-client. Any failure ends the program. */
#ifndef VK_CLIENT_H
#define VK_CLIENT_H

#include <vulkan/vulkan.h>

#define CHECK(call) check_result(call, #call)
#define LOOK_UP(gpu, name) ((PFN_##name)vkGetInstanceProcAddr((gpu)->instance, #name))

enum purpose {
	FOR_SUBMITS,
	FOR_LABELS,
	FOR_PRESENTS,
	FOR_QUERIES,
	FOR_PASSES
};

struct gpu {
	VkInstance instance;
	VkPhysicalDevice physical;
	VkDevice device;
	VkQueue queue;
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkPipelineLayout layout;
	VkPipeline pipeline;
};

/* vk_device.c */
void check_result(VkResult result, const char *call);
void gpu_open(struct gpu *gpu, enum purpose purpose);
void gpu_close(const struct gpu *gpu);
void gpu_begin(const struct gpu *gpu);
void gpu_dispatch(const struct gpu *gpu, uint32_t workgroups);
/* Submits the commands, with @next chained to the VkSubmitInfo, and waits for them. */
void gpu_submit(const struct gpu *gpu, const void *next);

/* vk_shader.c: a vertex or a compute shader. The caller destroys its module. */
VkPipelineShaderStageCreateInfo empty_shader(const struct gpu *gpu, VkShaderStageFlagBits stage);

/* vk_draw.c */
VkRenderPass make_pass(const struct gpu *gpu);
VkFramebuffer make_framebuffer(const struct gpu *gpu, VkRenderPass pass);
VkPipeline make_draw_pipeline(const struct gpu *gpu, VkRenderPass pass);
void draw_repeatedly(const struct gpu *gpu, uint32_t vertices, uint32_t submits);

/* vk_present.c */
void present_frames(const struct gpu *gpu, uint32_t workgroups, uint32_t frames);

/* vk_counters.c */
#define MAX_COUNTERS 2048

struct counter_list {
	uint32_t count;
	VkPerformanceCounterKHR counters[MAX_COUNTERS];
	VkPerformanceCounterDescriptionKHR texts[MAX_COUNTERS];
};

struct counter_pool {
	VkQueryPool handle;
	uint32_t passes;
};

const struct counter_list *list_counters(const struct gpu *gpu);
void lock_profiling(const struct gpu *gpu);
/* Its queries are reset, and ready to begin. */
struct counter_pool make_counter_pool(const struct gpu *gpu, const uint32_t *indices,
				      uint32_t count, uint32_t queries);
void submit_each_pass(const struct gpu *gpu, struct counter_pool pool);
/* Records a dispatch inside the pool's first query, runs it, and fetches @size bytes of results. */
void count_dispatch(const struct gpu *gpu, struct counter_pool pool, uint32_t workgroups,
		    VkPerformanceCounterResultKHR *results, size_t size);

/* vk_query.c: @prefix chooses counters by name. */
void query_counters(const struct gpu *gpu, uint32_t workgroups, const char *prefix);
/* Prints the time of a dispatch in a query, for the first counter with that prefix. */
void time_queries(const struct gpu *gpu, uint32_t queries, const char *prefix);

#endif
