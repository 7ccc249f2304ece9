// SPDX-License-Identifier: MIT
/*
 * Where the counters are, from the freedreno register XML. Deliberately not generated from
 * registers/, so that a mistake there shows as a wrong count.
 */
#include "model.h"

/* A group's position in this list sets its weight. */
/* clang-format off */
enum {
	CP, RBBM, PC, VFD, HLSQ, VPC, CCU, TSE, RAS, UCHE, TP, SP,
	RB, VSC, LRZ, CMP, UFC, BV_CP, BV_PC, BV_VFD, BV_HLSQ,
	BV_VPC, BV_TSE, BV_RAS, BV_TP, BV_SP, BV_LRZ, BV_UFC,
};

const char *const group_names[GROUP_COUNT] = {
	"CP", "RBBM", "PC", "VFD", "HLSQ", "VPC", "CCU", "TSE", "RAS", "UCHE", "TP", "SP",
	"RB", "VSC", "LRZ", "CMP", "UFC", "BV_CP", "BV_PC", "BV_VFD", "BV_HLSQ",
	"BV_VPC", "BV_TSE", "BV_RAS", "BV_TP", "BV_SP", "BV_LRZ", "BV_UFC",
};
/* clang-format on */

/* Each row: the number of slots, the first select, and the first counter's lo. */
static const struct group a5xx[GROUP_COUNT] = {
	[CP] = { 8, 0x0bb0, 0x3a0, .flags = FIRST_RESERVED | UNSAFE_WHEN_BUSY },
	[RBBM] = { 4, 0x046b, 0x3b0, .flags = FIRST_RESERVED | UNSAFE_WHEN_BUSY },
	[PC] = { 8, 0x0d10, 0x3b8, .flags = UNSAFE_WHEN_BUSY },
	[VFD] = { 8, 0x0e50, 0x3c8, .flags = UNSAFE_WHEN_BUSY },
	[HLSQ] = { 8, 0x0e10, 0x3d8, .flags = UNSAFE_WHEN_BUSY },
	[VPC] = { 4, 0x0e64, 0x3e8, .flags = UNSAFE_WHEN_BUSY },
	[CCU] = { 4, 0x0cd8, 0x3f0, .flags = UNSAFE_WHEN_BUSY },
	[TSE] = { 4, 0x0c90, 0x3f8, .flags = UNSAFE_WHEN_BUSY },
	[RAS] = { 4, 0x0c94, 0x400, .flags = UNSAFE_WHEN_BUSY },
	[UCHE] = { 8, 0x0ea0, 0x408, .flags = UNSAFE_WHEN_BUSY },
	[TP] = { 8, 0x0f10, 0x418, .flags = UNSAFE_WHEN_BUSY },
	[SP] = { 12, 0x0ed0, 0x428, .flags = FIRST_RESERVED | UNSAFE_WHEN_BUSY },
	[RB] = { 8, 0x0cd0, 0x440, .flags = UNSAFE_WHEN_BUSY },
	[VSC] = { 2, 0x0c60, 0x450, .flags = UNSAFE_WHEN_BUSY },
	[LRZ] = { 4, 0x0c98, 0x454, .flags = UNSAFE_WHEN_BUSY },
	[CMP] = { 4, 0x0cec, 0x45c, .flags = UNSAFE_WHEN_BUSY },
};

static const struct group a6xx[GROUP_COUNT] = {
	[CP] = { 14, 0x08d0, 0x400, .flags = FIRST_RESERVED },
	[RBBM] = { 4, 0x0507, 0x41c, .flags = 0 },
	[PC] = { 8, 0x9e34, 0x424, .flags = 0 },
	[VFD] = { 8, 0xa610, 0x434, .flags = 0 },
	[HLSQ] = { 6, 0xbe10, 0x444, .flags = UNSAFE_WHEN_BUSY },
	[VPC] = { 6, 0x9604, 0x450, .flags = 0 },
	[CCU] = { 5, 0x8e18, 0x45c, .flags = 0 },
	[TSE] = { 4, 0x8610, 0x466, .flags = 0 },
	[RAS] = { 4, 0x8614, 0x46e, .flags = 0 },
	[UCHE] = { 12, 0x0e1c, 0x476, .flags = 0 },
	[TP] = { 12, 0xb610, 0x48e, .flags = UNSAFE_WHEN_BUSY },
	[SP] = { 24, 0xae10, 0x4a6, .flags = FIRST_RESERVED | UNSAFE_WHEN_BUSY },
	[RB] = { 8, 0x8e10, 0x4d6, .flags = 0 },
	[VSC] = { 2, 0x0cd8, 0x4e6, .flags = 0 },
	[LRZ] = { 4, 0x8618, 0x4ea, .flags = 0 },
	[CMP] = { 4, 0x8e2c, 0x4f2, .flags = 0 },
};

static const struct group a7xx[GROUP_COUNT] = {
	[CP] = { 14, 0x08d0, 0x300, .flags = FIRST_RESERVED },
	[RBBM] = { 4, 0x0507, 0x31c, .flags = 0 },
	[PC] = { 8, 0x9e42, 0x324, .pipe = PIPE_BR },
	[VFD] = { 8, 0xa610, 0x334, .flags = UNSAFE_WHEN_BUSY },
	[HLSQ] = { 6, 0xae60, 0x344, .pipe = PIPE_BR },
	[VPC] = { 6, 0x960b, 0x350, .pipe = PIPE_BR },
	[CCU] = { 5, 0x8e18, 0x35c, .flags = 0 },
	[TSE] = { 4, 0x8610, 0x366, .pipe = PIPE_BR },
	[RAS] = { 4, 0x8614, 0x36e, .pipe = PIPE_BR },
	[UCHE] = { 12, 0x0e1c, 0x376, .flags = 0 },
	[TP] = { 12, 0xb610, 0x38e, .flags = UNSAFE_WHEN_BUSY },
	[SP] = { 24, 0xae80, 0x3a6, .flags = UNSAFE_WHEN_BUSY },
	[RB] = { 8, 0x8e10, 0x3d6, .flags = 0 },
	[VSC] = { 2, 0x0cd8, 0x3e6, .flags = 0 },
	[LRZ] = { 4, 0x8618, 0x3ea, .pipe = PIPE_BR },
	[CMP] = { 4, 0x8e2c, 0x3f2, .flags = 0 },
	[UFC] = { 4, 0x8e30, 0x3fa, .flags = 0 },
	[BV_CP] = { 7, 0x08e0, 0x41c, .flags = 0 },
	[BV_PC] = { 8, 0x9e4a, 0x460, .pipe = PIPE_BV },
	[BV_VFD] = { 8, 0xa618, 0x470, .flags = 0 },
	[BV_HLSQ] = { 6, 0xae60, 0x410, .pipe = PIPE_BV },
	[BV_VPC] = { 6, 0x9611, 0x480, .pipe = PIPE_BV },
	[BV_TSE] = { 4, 0x8610, 0x48c, .pipe = PIPE_BV },
	[BV_RAS] = { 4, 0x8614, 0x494, .pipe = PIPE_BV },
	[BV_TP] = { 6, 0xb61c, 0x442, .flags = 0 },
	[BV_SP] = { 12, 0xae98, 0x42a, .flags = 0 },
	[BV_LRZ] = { 4, 0x8618, 0x49c, .pipe = PIPE_BV },
	[BV_UFC] = { 2, 0x8e34, 0x44e, .flags = 0 },
};

static const struct group a8xx[GROUP_COUNT] = {
	[CP] = { 14, 0x08d0, 0x1b0, .flags = FIRST_RESERVED },
	[RBBM] = { 4, 0x0441, 0x1cc, .flags = 0, .slice_selects = { 0x05e0 } },
	[PC] = { 8, 0x9e30, 0x1d4, .pipe = PIPE_BR, .slice_selects = { 0x9f00 } },
	[VFD] = { 8, 0xa610, 0x1e4, .pipe = PIPE_BR },
	[HLSQ] = { 6, 0xae60, 0x1f4, .pipe = PIPE_BR, .slice_selects = { 0xaec0 } },
	[VPC] = { 6, 0x9690, 0x200, .pipe = PIPE_BR, .slice_selects = { 0x9750, 0x9670 } },
	[CCU] = { 5, 0x8e18, 0x20c, .pipe = PIPE_BR },
	[TSE] = { 4, 0x8710, 0x216, .pipe = PIPE_BR, .slice_selects = { 0x8610 } },
	[RAS] = { 4, 0x8720, 0x21e, .pipe = PIPE_BR },
	[UCHE] = { 24, 0x0e20, 0x226, .flags = 0 },
	[TP] = { 12, 0xb620, 0x256, .pipe = PIPE_BR },
	[SP] = { 24, 0xae80, 0x26e, .pipe = PIPE_BR },
	[RB] = { 8, 0x8e10, 0x29e, .pipe = PIPE_BR },
	[VSC] = { 2, 0x0cd8, 0x2ae, .flags = 0 },
	[LRZ] = { 4, 0x8730, 0x2b2, .pipe = PIPE_BR },
	[CMP] = { 4, 0x8f04, 0x2ba, .pipe = PIPE_BR },
	[UFC] = { 4, 0x8f10, 0x2c2, .pipe = PIPE_BR },
	[BV_CP] = { 7, 0x08de, 0x2ee, .flags = 0 },
	[BV_PC] = { 8, 0x9e38, 0x328, .pipe = PIPE_BV, .slice_selects = { 0x9f08 } },
	[BV_VFD] = { 8, 0xa618, 0x338, .pipe = PIPE_BV },
	[BV_HLSQ] = { 6, 0xae60, 0x2e2, .pipe = PIPE_BV, .slice_selects = { 0xaec0 } },
	[BV_VPC] = { 6, 0x9696, 0x348, .pipe = PIPE_BV, .slice_selects = { 0x9756, 0x9676 } },
	[BV_TSE] = { 4, 0x8710, 0x354, .pipe = PIPE_BV, .slice_selects = { 0x8610 } },
	[BV_RAS] = { 4, 0x8720, 0x35c, .pipe = PIPE_BV },
	[BV_TP] = { 8, 0xb62c, 0x314, .pipe = PIPE_BV },
	[BV_SP] = { 12, 0xae98, 0x2fc, .pipe = PIPE_BV },
	[BV_LRZ] = { 4, 0x8730, 0x364, .pipe = PIPE_BV },
	[BV_UFC] = { 2, 0x8f14, 0x324, .pipe = PIPE_BV },
};

const struct group *groups_of(int generation)
{
	static const struct group *const tables[] = {
		[5] = a5xx, [6] = a6xx, [7] = a7xx, [8] = a8xx
	};

	return (size_t)generation < ARRAY_SIZE(tables) ? tables[generation] : NULL;
}
