/* SPDX-License-Identifier: MIT */
/*
 * A bracket is two command buffers around a program's submit. The first writes the selects and
 * copies the counters to memory, and the second copies them again. A submit has the GPU to itself,
 * so the difference is its own work. This file is built into what a program loads, too.
 */
#ifndef PERFCNTR_CAPTURE_BRACKET_H
#define PERFCNTR_CAPTURE_BRACKET_H

#include "protocol.h"

#define BRACKET_BUFFER_MAX (16U << 20)

enum bracket_side {
	BRACKET_OPENING,
	BRACKET_CLOSING,
	BRACKET_SIDES
};

/* Both tick at 19.2 MHz. The second stands still while a submit is preempted; a5xx lacks it. */
struct bracket_timers {
	u64 always;
	u64 context;
};

struct bracket_results {
	u32 done;
	u32 unused;
	struct bracket_timers timers[BRACKET_SIDES];
	/* The counts at the opening, those at the closing, and then each select read back, as u32. */
	u64 counts[];
};

/* A buffer is a row of brackets. Each has its results, and then the commands of each side. */
struct bracket_layout {
	u32 commands[BRACKET_SIDES]; /* offsets in bytes */
	u32 stride;
	u32 num_brackets;
	u32 buffer_size;
};

struct bracket_pass {
	const struct capture_counter *counters;
	u32 count;
};

struct bracket_pass perfcntr_bracket_pass(const struct capture_setup *setup, u32 pass);
struct bracket_layout perfcntr_bracket_layout(const struct capture_setup *setup);

/* Writes one side's commands, for results at the GPU's @address. Returns how many words they are. */
u32 perfcntr_bracket_encode(const struct capture_setup *setup, u32 pass, enum bracket_side side,
			    u64 address, u32 *words);

#endif
