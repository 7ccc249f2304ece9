// SPDX-License-Identifier: MIT
/* Frames of one dispatch each, presented to a surface that nobody sees. */
#include "vk_client.h"

#define MAX_IMAGES 16

static VkSwapchainKHR make_swapchain(const struct gpu *gpu, VkSurfaceKHR surface)
{
	VkSurfaceCapabilitiesKHR limits;
	VkSwapchainCreateInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
		.surface = surface,
		.imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
		.imageExtent = { 32, 32 },
		.imageArrayLayers = 1,
		.imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
		.preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
		.compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
		.presentMode = VK_PRESENT_MODE_FIFO_KHR,
	};
	VkSwapchainKHR swapchain;

	CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, surface, &limits));
	info.minImageCount = limits.minImageCount;
	CHECK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &swapchain));
	return swapchain;
}

static uint32_t acquire(const struct gpu *gpu, VkSwapchainKHR swapchain)
{
	VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	VkFence fence;
	uint32_t index;

	CHECK(vkCreateFence(gpu->device, &info, NULL, &fence));
	CHECK(vkAcquireNextImageKHR(gpu->device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence,
				    &index));
	CHECK(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX));
	vkDestroyFence(gpu->device, fence, NULL);
	return index;
}

static void render(const struct gpu *gpu, VkImage image, uint32_t workgroups)
{
	VkImageMemoryBarrier presentable = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
		.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
		.image = image,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1 },
	};

	gpu_begin(gpu);
	gpu_dispatch(gpu, workgroups);
	vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
			     VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1,
			     &presentable);
	CHECK(vkEndCommandBuffer(gpu->commands));
	gpu_submit(gpu, NULL);
}

void present_frames(const struct gpu *gpu, uint32_t workgroups, uint32_t frames)
{
	VkHeadlessSurfaceCreateInfoEXT headless = {
		.sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT,
	};
	uint32_t num_images = MAX_IMAGES, index;
	VkImage images[MAX_IMAGES];
	VkSwapchainKHR swapchain;
	VkSurfaceKHR surface;
	VkPresentInfoKHR present = {
		.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
		.swapchainCount = 1,
		.pSwapchains = &swapchain,
		.pImageIndices = &index,
	};

	CHECK(LOOK_UP(gpu, vkCreateHeadlessSurfaceEXT)(gpu->instance, &headless, NULL, &surface));
	swapchain = make_swapchain(gpu, surface);
	CHECK(vkGetSwapchainImagesKHR(gpu->device, swapchain, &num_images, images));
	for (uint32_t i = 0; i < frames; i++) {
		index = acquire(gpu, swapchain);
		render(gpu, images[index], workgroups);
		CHECK(vkQueuePresentKHR(gpu->queue, &present));
	}
	CHECK(vkDeviceWaitIdle(gpu->device));
	vkDestroySwapchainKHR(gpu->device, swapchain, NULL);
	vkDestroySurfaceKHR(gpu->instance, surface, NULL);
}
