/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The page through which the guest's gpu_board.ko talks to the GPU model in QEMU. */
#ifndef RIG_BOARD_H
#define RIG_BOARD_H

#include <linux/types.h>

#define BOARD_TEXT_SIZE 1024

enum board_domain {
	BOARD_CX,
	BOARD_GX,
	BOARD_DOMAINS
};

struct board_range {
	__u64 start;
	__u64 end;
};

struct board_page {
	struct board_range modules; /* where the code of any module can be */
	struct board_range msm;
	__u32 powered[BOARD_DOMAINS];
	__u32 clocked; /* the core clock, which msm drives itself on a5xx */
	__u32 mail; /* written after each message to the always-on processor */
	__u32 doorbell; /* a write runs the control in @text */
	__u32 refused;
	char text[BOARD_TEXT_SIZE]; /* a control, then its reply */
};

#endif
