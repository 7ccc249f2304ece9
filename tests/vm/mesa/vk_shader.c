// SPDX-License-Identifier: MIT
/* Shaders that do nothing, written out in SPIR-V so that the build needs no compiler for them. */
#include "vk_client.h"

#define OP(opcode, operands) ((opcode) | ((operands) + 1) << 16)
#define EXECUTION_MODEL_VERTEX 0
#define EXECUTION_MODEL_COMPUTE 5

/* SPIR-V's ids. */
enum {
	MAIN = 1,
	VOID,
	MAIN_TYPE,
	BODY,
	ID_BOUND
};

/* clang-format off */
#define START(model) \
	0x07230203, 0x00010000, 0, ID_BOUND, 0, \
	OP(17, 1), 1,				/* Capability Shader */ \
	OP(14, 2), 0, 1,			/* MemoryModel Logical GLSL450 */ \
	OP(15, 3), model, MAIN, 'm'		/* EntryPoint "m" */
#define ONE_INVOCATION \
	OP(16, 5), MAIN, 17, 1, 1, 1		/* ExecutionMode LocalSize */
#define EMPTY_MAIN \
	OP(19, 1), VOID,			/* TypeVoid */ \
	OP(33, 2), MAIN_TYPE, VOID,		/* TypeFunction */ \
	OP(54, 4), VOID, MAIN, 0, MAIN_TYPE,	/* Function */ \
	OP(248, 1), BODY,			/* Label */ \
	OP(253, 0),				/* Return */ \
	OP(56, 0)				/* FunctionEnd */
/* clang-format on */

VkPipelineShaderStageCreateInfo empty_shader(const struct gpu *gpu, VkShaderStageFlagBits stage)
{
	static const uint32_t vertex[] = { START(EXECUTION_MODEL_VERTEX), EMPTY_MAIN };
	static const uint32_t compute[] = { START(EXECUTION_MODEL_COMPUTE), ONE_INVOCATION,
					    EMPTY_MAIN };
	VkShaderModuleCreateInfo code = {
		.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
		.codeSize = stage == VK_SHADER_STAGE_VERTEX_BIT ? sizeof(vertex) : sizeof(compute),
		.pCode = stage == VK_SHADER_STAGE_VERTEX_BIT ? vertex : compute,
	};
	VkPipelineShaderStageCreateInfo shader = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
		.stage = stage,
		.pName = "m",
	};

	CHECK(vkCreateShaderModule(gpu->device, &code, NULL, &shader.module));
	return shader;
}
