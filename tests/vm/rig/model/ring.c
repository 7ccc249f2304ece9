// SPDX-License-Identifier: MIT
/* The command processor. It runs the ring to its end, at once, whenever msm moves the pointer. */
#include "model.h"

#define CP_RB_BASE 0x800
#define CP_RB_RPTR_ADDR 0x804
#define CP_RB_WPTR 0x807
#define A5XX_CP_CONTEXT_SWITCH_CNTL 0x83b
#define A5XX_CP_CONTEXT_SWITCH_RESTORE_ADDR 0x83c
#define A5XX_CP_CONTEXT_SWITCH_SAVE_ADDR 0x83e

#define RING_DWORDS 8192

/* The dwords of a5xx's preemption record. */
enum {
	RECORD_RPTR = 4,
	RECORD_WPTR = 5,
	RECORD_RPTR_ADDR = 6,
	RECORD_RING_BASE = 8
};

uint32_t ring_next(struct commands *commands)
{
	uint32_t index = commands->position++;

	return *gpu_memory(commands->base, commands->depth ? index : index % RING_DWORDS);
}

uint64_t ring_next_address(struct commands *commands)
{
	uint64_t low = ring_next(commands);

	return low | (uint64_t)ring_next(commands) << 32;
}

/* Each field of a header is followed by a bit that makes its parity odd. */
static bool field(uint32_t header, int shift, int width, uint32_t *value)
{
	*value = header >> shift & (BIT(width) - 1);
	return __builtin_parity(header >> shift & (BIT(width + 1) - 1));
}

void ring_run(struct commands *commands)
{
	while (commands->position < commands->end && !model.hung) {
		uint32_t header = ring_next(commands), target, length;

		if (header >> 28 == 4 && field(header, 8, 19, &target) &&
		    field(header, 0, 7, &length)) {
			for (uint32_t i = 0; i < length; i++)
				packet_write_register(commands, target + i, ring_next(commands));
		} else if (header >> 28 == 7 && field(header, 16, 7, &target) &&
			   field(header, 0, 15, &length)) {
			commands->position += length + packet_run(target, *commands, length);
		} else if (header) {
			report("%#010x is not a packet header", header);
			model.hung = true;
		}
	}
}

static void run_ring(void)
{
	uint32_t read = model.gpu[CP_RB_RPTR];
	uint64_t shadow = join(&model.gpu[CP_RB_RPTR_ADDR]);
	struct commands ring = {
		.base = join(&model.gpu[CP_RB_BASE]),
		.position = read,
		.end = read + (model.gpu[CP_RB_WPTR] - read) % RING_DWORDS,
	};

	rules_note_work();
	ring_run(&ring);
	model.gpu[CP_RB_RPTR] = ring.position % RING_DWORDS;
	if (shadow)
		*gpu_memory(shadow, 0) = model.gpu[CP_RB_RPTR];
}

/* a5xx has a ring for each priority, and even the default one is reached by preemption. */
static void switch_ring(void)
{
	uint64_t from = join(&model.gpu[A5XX_CP_CONTEXT_SWITCH_SAVE_ADDR]);
	uint64_t to = join(&model.gpu[A5XX_CP_CONTEXT_SWITCH_RESTORE_ADDR]);

	*gpu_memory(from, RECORD_RPTR) = model.gpu[CP_RB_RPTR];
	split(&model.gpu[A5XX_CP_CONTEXT_SWITCH_SAVE_ADDR], to);
	split(&model.gpu[CP_RB_BASE], join(gpu_memory(to, RECORD_RING_BASE)));
	split(&model.gpu[CP_RB_RPTR_ADDR], join(gpu_memory(to, RECORD_RPTR_ADDR)));
	model.gpu[CP_RB_RPTR] = *gpu_memory(to, RECORD_RPTR);
	model.gpu[CP_RB_WPTR] = *gpu_memory(to, RECORD_WPTR);
	model.gpu[A5XX_CP_CONTEXT_SWITCH_CNTL] = 0;
	gpu_interrupt(INT_CP_SW);
	run_ring();
}

void ring_stored(uint32_t offset)
{
	if (!model.powered || model.hung)
		return;
	if (offset == CP_RB_WPTR)
		run_ring();
	else if (offset == A5XX_CP_CONTEXT_SWITCH_CNTL && model.generation == 5)
		switch_ring();
}
