/* SPDX-License-Identifier: MIT */
/* The few packets of the GPU's command processor that we send, on a5xx and later. */
#ifndef PERFCNTR_DRM_PACKETS_H
#define PERFCNTR_DRM_PACKETS_H

#include "common/env.h"

#define CP_WAIT_MEM_WRITES 0x12
#define CP_THREAD_CONTROL 0x17
#define CP_WAIT_FOR_IDLE 0x26
#define CP_MEM_WRITE 0x3d
#define CP_REG_TO_MEM 0x3e
#define CP_BARRIER 0x59

#define CP_THREAD_BR 1
#define CP_THREAD_BV 2
#define CP_THREAD_BOTH 3
#define CP_THREAD_SYNC (1U << 31) /* each pipe waits for the other */

#define CP_READ_WORDS(count) ((u32)(count) << 18)
#define CP_READ_64_BITS (1U << 30)

static inline u32 odd_parity(u32 field)
{
	return !__builtin_parity(field);
}

static inline u32 write_packet(u32 reg, u32 words)
{
	return 4U << 28 | odd_parity(reg) << 27 | reg << 8 | odd_parity(words) << 7 | words;
}

static inline u32 command_packet(u32 opcode, u32 words)
{
	return 7U << 28 | odd_parity(opcode) << 23 | opcode << 16 | odd_parity(words) << 15 | words;
}

#endif
