// SPDX-License-Identifier: MIT
/*
 * The cost of a submit of one empty command, with its wait. "padded" adds two more from a second
 * buffer: that is what the kernel charges for any bracket, whatever it holds.
 */
#include "cost.h"
#include "raw_gpu.h"
#include "tests/vm/mesa/arguments.h"

#define CP_NOP 0x10
#define MSM_SUBMIT_NO_IMPLICIT 0x80000000 /* as Turnip submits */

static struct gpu gpu;
static struct msm_submit request;

static void submit(void)
{
	MUST(!ioctl(gpu.fd, MSM_IOCTL_GEM_SUBMIT, &request));
	await_fence(&gpu, request.fence);
}

int main(int argc, char **argv)
{
	static struct msm_submit_cmd commands[3];
	static struct msm_submit_bo entries[2];
	bool padded = argc == 3 && !strcmp(argv[2], "padded");
	struct gpu second;

	if (argc != 2 && !padded)
		errx(2, "usage: submit-cost ROUNDS [padded]");
	gpu = open_gpu();
	second = add_buffer(gpu.fd);
	gpu.words[0] = second.words[0] = command_packet(CP_NOP, 0);
	entries[0] = (struct msm_submit_bo){ .flags = MSM_SUBMIT_BO_READ, .handle = gpu.handle };
	entries[1] = (struct msm_submit_bo){ .flags = MSM_SUBMIT_BO_READ, .handle = second.handle };
	for (u32 i = 0; i < ARRAY_SIZE(commands); i++)
		commands[i] = (struct msm_submit_cmd){ .type = MSM_SUBMIT_CMD_BUF,
						       .submit_idx = i > 0,
						       .size = sizeof(u32) };
	request = (struct msm_submit){
		.flags = MSM_PIPE_3D0 | MSM_SUBMIT_NO_IMPLICIT,
		.nr_bos = padded ? ARRAY_SIZE(entries) : 1,
		.nr_cmds = padded ? ARRAY_SIZE(commands) : 1,
		.bos = (uintptr_t)entries,
		.cmds = (uintptr_t)commands,
	};
	print_cost(submit, parse_count(argv[1]));
	return 0;
}
