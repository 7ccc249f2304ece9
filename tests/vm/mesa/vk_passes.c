// SPDX-License-Identifier: MIT
/*
 * vk-passes SIZE SUBMITS records seven passes, of which the Nth has N times SIZE workgroups or
 * vertices, and submits them again and again. Then it records the same buffer anew, with one
 * secondary twice over, a suspended pass, and a last pass of 8 times SIZE.
 *
 * vk-passes SIZE uses Vulkan's other entry points instead, in one vkQueueSubmit2: a render pass of
 * SIZE vertices, an indirect dispatch, and a dispatch of twice SIZE with a base.
 */
#include <err.h>

#include "arguments.h"
#include "vk_client.h"

static struct gpu gpu;

static void begin_label(VkCommandBuffer commands, const char *name)
{
	const VkDebugUtilsLabelEXT label = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
					     .pLabelName = name };

	LOOK_UP(&gpu, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
}

static void end_label(VkCommandBuffer commands)
{
	LOOK_UP(&gpu, vkCmdEndDebugUtilsLabelEXT)(commands);
}

static struct gpu begin_secondary(VkRenderPass pass, VkCommandBufferUsageFlags flags)
{
	const VkCommandBufferAllocateInfo wanted = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = gpu.pool,
		.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
		.commandBufferCount = 1,
	};
	const VkCommandBufferInheritanceInfo inherited = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
		.renderPass = pass,
	};
	const VkCommandBufferBeginInfo begin = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
		.flags = flags,
		.pInheritanceInfo = &inherited,
	};
	struct gpu secondary = gpu;

	CHECK(vkAllocateCommandBuffers(gpu.device, &wanted, &secondary.commands));
	CHECK(vkBeginCommandBuffer(secondary.commands, &begin));
	return secondary;
}

static void draw(VkCommandBuffer commands, VkPipeline pipeline, uint32_t vertices)
{
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
	vkCmdDraw(commands, vertices, 1, 0, 0);
}

static void record_frame(const VkRenderPassBeginInfo *pass, VkPipeline pipeline, uint32_t size)
{
	struct gpu draws =
		begin_secondary(pass->renderPass, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
	struct gpu compute = begin_secondary(VK_NULL_HANDLE, 0);

	draw(draws.commands, pipeline, 4 * size);
	CHECK(vkEndCommandBuffer(draws.commands));
	gpu_dispatch(&compute, 5 * size);
	begin_label(compute.commands, "blur");
	gpu_dispatch(&compute, 6 * size);
	end_label(compute.commands);
	CHECK(vkEndCommandBuffer(compute.commands));

	gpu_begin(&gpu);
	gpu_dispatch(&gpu, size);
	begin_label(gpu.commands, "scene");
	begin_label(gpu.commands, "cull");
	gpu_dispatch(&gpu, 2 * size);
	end_label(gpu.commands);
	vkCmdBeginRenderPass(gpu.commands, pass, VK_SUBPASS_CONTENTS_INLINE);
	draw(gpu.commands, pipeline, size);
	draw(gpu.commands, pipeline, 2 * size);
	vkCmdEndRenderPass(gpu.commands);
	end_label(gpu.commands);
	vkCmdBeginRenderPass(gpu.commands, pass, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
	vkCmdExecuteCommands(gpu.commands, 1, &draws.commands);
	vkCmdEndRenderPass(gpu.commands);
	begin_label(gpu.commands, "post");
	vkCmdExecuteCommands(gpu.commands, 1, &compute.commands);
	gpu_dispatch(&gpu, 7 * size);
	end_label(gpu.commands);
	CHECK(vkEndCommandBuffer(gpu.commands));
}

static void record_oddities(uint32_t size)
{
	struct gpu twice =
		begin_secondary(VK_NULL_HANDLE, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
	VkRenderingInfo rendering = {
		.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
		.flags = VK_RENDERING_SUSPENDING_BIT,
		.renderArea.extent = { 32, 32 },
		.layerCount = 1,
	};

	gpu_dispatch(&twice, size);
	CHECK(vkEndCommandBuffer(twice.commands));
	gpu_begin(&gpu);
	begin_label(gpu.commands, "twice");
	vkCmdExecuteCommands(gpu.commands, 2,
			     (VkCommandBuffer[]){ twice.commands, twice.commands });
	end_label(gpu.commands);
	vkCmdBeginRendering(gpu.commands, &rendering);
	vkCmdEndRendering(gpu.commands);
	rendering.flags = VK_RENDERING_RESUMING_BIT;
	vkCmdBeginRendering(gpu.commands, &rendering);
	vkCmdEndRendering(gpu.commands);
	gpu_dispatch(&gpu, 8 * size);
	CHECK(vkEndCommandBuffer(gpu.commands));
}

/* Returns the memory of @buffer, which holds the size of a dispatch. */
static VkDeviceMemory make_indirect_buffer(VkBuffer *buffer)
{
	const VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = sizeof(VkDispatchIndirectCommand),
		.usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
	};
	/* The first type of Turnip and of lavapipe is visible to the host, and coherent. */
	VkMemoryAllocateInfo wanted = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO };
	VkMemoryRequirements needs;
	VkDeviceMemory memory;
	void *size;

	CHECK(vkCreateBuffer(gpu.device, &info, NULL, buffer));
	vkGetBufferMemoryRequirements(gpu.device, *buffer, &needs);
	wanted.allocationSize = needs.size;
	CHECK(vkAllocateMemory(gpu.device, &wanted, NULL, &memory));
	CHECK(vkBindBufferMemory(gpu.device, *buffer, memory, 0));
	CHECK(vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &size));
	*(VkDispatchIndirectCommand *)size = (VkDispatchIndirectCommand){ 1, 1, 1 };
	return memory;
}

static void use_other_entry_points(const VkRenderPassBeginInfo *pass, VkPipeline pipeline,
				   uint32_t size)
{
	const VkSubpassBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO };
	const VkSubpassEndInfo end = { .sType = VK_STRUCTURE_TYPE_SUBPASS_END_INFO };
	const VkCommandBufferSubmitInfo commands = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
		.commandBuffer = gpu.commands,
	};
	const VkSubmitInfo2 submit = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
		.commandBufferInfoCount = 1,
		.pCommandBufferInfos = &commands,
	};
	VkBuffer indirect;
	VkDeviceMemory memory = make_indirect_buffer(&indirect);

	gpu_begin(&gpu);
	vkCmdBeginRenderPass2(gpu.commands, pass, &begin);
	draw(gpu.commands, pipeline, size);
	vkCmdEndRenderPass2(gpu.commands, &end);
	vkCmdBindPipeline(gpu.commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu.pipeline);
	begin_label(gpu.commands, "indirect");
	vkCmdDispatchIndirect(gpu.commands, indirect, 0);
	end_label(gpu.commands);
	vkCmdDispatchBase(gpu.commands, 0, 0, 0, 2 * size, 1, 1);
	CHECK(vkEndCommandBuffer(gpu.commands));
	CHECK(vkQueueSubmit2(gpu.queue, 1, &submit, VK_NULL_HANDLE));
	CHECK(vkDeviceWaitIdle(gpu.device));
	vkDestroyBuffer(gpu.device, indirect, NULL);
	vkFreeMemory(gpu.device, memory, NULL);
}

static void submit_frames(const VkRenderPassBeginInfo *pass, VkPipeline pipeline, uint32_t size,
			  uint32_t submits)
{
	record_frame(pass, pipeline, size);
	for (uint32_t i = 0; i < submits; i++)
		gpu_submit(&gpu, NULL);
	record_oddities(size);
	gpu_submit(&gpu, NULL);
}

int main(int argc, char **argv)
{
	VkRenderPassBeginInfo pass = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderArea.extent = { 32, 32 },
	};
	VkPipeline pipeline;

	if (argc != 2 && argc != 3)
		errx(2, "usage: vk-passes SIZE [SUBMITS]");
	gpu_open(&gpu, FOR_PASSES);
	pass.renderPass = make_pass(&gpu);
	pass.framebuffer = make_framebuffer(&gpu, pass.renderPass);
	pipeline = make_draw_pipeline(&gpu, pass.renderPass);
	if (argc == 3)
		submit_frames(&pass, pipeline, parse_count(argv[1]), parse_count(argv[2]));
	else
		use_other_entry_points(&pass, pipeline, parse_count(argv[1]));
	vkDestroyPipeline(gpu.device, pipeline, NULL);
	vkDestroyFramebuffer(gpu.device, pass.framebuffer, NULL);
	vkDestroyRenderPass(gpu.device, pass.renderPass, NULL);
	gpu_close(&gpu);
	return 0;
}
