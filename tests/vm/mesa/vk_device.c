// SPDX-License-Identifier: MIT
/* The first GPU, with one queue, one command buffer and a compute shader that does nothing. */
#include <err.h>

#include "vk_client.h"

void check_result(VkResult result, const char *call)
{
	if (result < 0)
		errx(1, "%s gave %d", call, result);
}

static void open_instance(struct gpu *gpu, enum purpose purpose)
{
	static const char *const surfaces[] = { "VK_KHR_surface", "VK_EXT_headless_surface" };
	VkApplicationInfo application = {
		.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
		.apiVersion = purpose == FOR_PASSES ? VK_API_VERSION_1_3 : VK_API_VERSION_1_2,
	};
	VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
		.pApplicationInfo = &application,
		.enabledExtensionCount = purpose == FOR_PRESENTS ? 2 : 0,
		.ppEnabledExtensionNames = surfaces,
	};
	static const char *const labels = "VK_EXT_debug_utils";
	uint32_t count = 1;

	if (purpose == FOR_LABELS || purpose == FOR_PASSES) {
		info.enabledExtensionCount = 1;
		info.ppEnabledExtensionNames = &labels;
	}
	CHECK(vkCreateInstance(&info, NULL, &gpu->instance));
	CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical));
	if (!count)
		errx(1, "there is no GPU");
}

static void open_device(struct gpu *gpu, enum purpose purpose)
{
	const char *extension =
		purpose == FOR_QUERIES ? "VK_KHR_performance_query" : "VK_KHR_swapchain";
	VkPhysicalDeviceHostQueryResetFeatures reset = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
		.hostQueryReset = VK_TRUE,
	};
	VkPhysicalDevicePerformanceQueryFeaturesKHR queries = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
		.pNext = &reset,
		.performanceCounterQueryPools = VK_TRUE,
	};
	VkPhysicalDeviceVulkan13Features newer = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
		.dynamicRendering = VK_TRUE,
		.synchronization2 = VK_TRUE,
	};
	VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
		.timelineSemaphore = VK_TRUE,
	};
	float priority = 1;
	VkDeviceQueueCreateInfo queue = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
		.queueCount = 1,
		.pQueuePriorities = &priority,
	};
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
		.pNext = purpose == FOR_QUERIES ? &queries : NULL,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue,
		.enabledExtensionCount = purpose == FOR_PRESENTS || purpose == FOR_QUERIES,
		.ppEnabledExtensionNames = &extension,
	};

	reset.pNext = &timelines;
	if (purpose == FOR_LABELS)
		info.pNext = &timelines;
	if (purpose == FOR_PASSES)
		info.pNext = &newer;
	CHECK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
	vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
}

static void make_command_buffer(struct gpu *gpu)
{
	VkCommandPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
		.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
	};
	VkCommandBufferAllocateInfo buffer = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandBufferCount = 1,
	};

	CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));
	buffer.commandPool = gpu->pool;
	CHECK(vkAllocateCommandBuffers(gpu->device, &buffer, &gpu->commands));
}

static void make_pipeline(struct gpu *gpu)
{
	VkPipelineLayoutCreateInfo layout = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
	};
	VkComputePipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
		.stage = empty_shader(gpu, VK_SHADER_STAGE_COMPUTE_BIT),
	};

	CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout));
	info.layout = gpu->layout;
	CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
				       &gpu->pipeline));
	vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

void gpu_open(struct gpu *gpu, enum purpose purpose)
{
	open_instance(gpu, purpose);
	open_device(gpu, purpose);
	make_command_buffer(gpu);
	make_pipeline(gpu);
}

void gpu_close(const struct gpu *gpu)
{
	vkDestroyPipeline(gpu->device, gpu->pipeline, NULL);
	vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
	vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
	vkDestroyDevice(gpu->device, NULL);
	vkDestroyInstance(gpu->instance, NULL);
}

void gpu_begin(const struct gpu *gpu)
{
	VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };

	CHECK(vkBeginCommandBuffer(gpu->commands, &info));
}

void gpu_dispatch(const struct gpu *gpu, uint32_t workgroups)
{
	vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline);
	vkCmdDispatch(gpu->commands, workgroups, 1, 1);
}

void gpu_submit(const struct gpu *gpu, const void *next)
{
	VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.pNext = next,
		.commandBufferCount = 1,
		.pCommandBuffers = &gpu->commands,
	};

	CHECK(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
	CHECK(vkQueueWaitIdle(gpu->queue));
}
