// SPDX-License-Identifier: MIT
/* A render pass with one draw, whose primitives are discarded. */
#include "vk_client.h"

#define SIDE 32

VkRenderPass make_pass(const struct gpu *gpu)
{
	VkSubpassDescription subpass = { .pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS };
	VkRenderPassCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
		.subpassCount = 1,
		.pSubpasses = &subpass,
	};
	VkRenderPass pass;

	CHECK(vkCreateRenderPass(gpu->device, &info, NULL, &pass));
	return pass;
}

VkFramebuffer make_framebuffer(const struct gpu *gpu, VkRenderPass pass)
{
	VkFramebufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
		.renderPass = pass,
		.width = SIDE,
		.height = SIDE,
		.layers = 1,
	};
	VkFramebuffer framebuffer;

	CHECK(vkCreateFramebuffer(gpu->device, &info, NULL, &framebuffer));
	return framebuffer;
}

VkPipeline make_draw_pipeline(const struct gpu *gpu, VkRenderPass pass)
{
	VkPipelineShaderStageCreateInfo shader = empty_shader(gpu, VK_SHADER_STAGE_VERTEX_BIT);
	VkPipelineVertexInputStateCreateInfo input = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
	};
	VkPipelineInputAssemblyStateCreateInfo assembly = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
		.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
	};
	VkPipelineRasterizationStateCreateInfo raster = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
		.rasterizerDiscardEnable = VK_TRUE,
		.lineWidth = 1,
	};
	VkGraphicsPipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
		.stageCount = 1,
		.pStages = &shader,
		.pVertexInputState = &input,
		.pInputAssemblyState = &assembly,
		.pRasterizationState = &raster,
		.layout = gpu->layout,
		.renderPass = pass,
	};
	VkPipeline pipeline;

	CHECK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
	vkDestroyShaderModule(gpu->device, shader.module, NULL);
	return pipeline;
}

void draw_repeatedly(const struct gpu *gpu, uint32_t vertices, uint32_t submits)
{
	VkRenderPass pass = make_pass(gpu);
	VkPipeline pipeline = make_draw_pipeline(gpu, pass);
	VkRenderPassBeginInfo begin = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderPass = pass,
		.framebuffer = make_framebuffer(gpu, pass),
		.renderArea.extent = { SIDE, SIDE },
	};

	gpu_begin(gpu);
	vkCmdBeginRenderPass(gpu->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
	vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
	vkCmdDraw(gpu->commands, vertices, 1, 0, 0);
	vkCmdEndRenderPass(gpu->commands);
	CHECK(vkEndCommandBuffer(gpu->commands));
	for (uint32_t i = 0; i < submits; i++)
		gpu_submit(gpu, NULL);

	vkDestroyPipeline(gpu->device, pipeline, NULL);
	vkDestroyFramebuffer(gpu->device, begin.framebuffer, NULL);
	vkDestroyRenderPass(gpu->device, pass, NULL);
}
