// SPDX-License-Identifier: MIT
/* The command processor. It runs the ring to its end, at once, whenever msm moves the pointer. */
#include "model.h"

#define CP_RB_BASE 0x800
#define CP_RB_RPTR_ADDR 0x804
#define CP_RB_RPTR 0x806
#define CP_RB_WPTR 0x807
#define A5XX_CP_CONTEXT_SWITCH_CNTL 0x83b
#define A5XX_CP_CONTEXT_SWITCH_RESTORE_ADDR 0x83c
#define A5XX_CP_CONTEXT_SWITCH_SAVE_ADDR 0x83e
#define A6XX_RBBM_PERFCTR_SRAM_INIT_CMD 0x50e

#define RING_DWORDS 8192
#define MAX_DEPTH 3
#define EVENT_RAISES_IRQ BIT(31)

enum opcode {
	CP_THREAD_CONTROL = 0x17,
	CP_MEM_WRITE = 0x3d,
	CP_REG_TO_MEM = 0x3e,
	CP_INDIRECT_BUFFER = 0x3f,
	CP_EVENT_WRITE = 0x46,
	CP_SMMU_TABLE_UPDATE = 0x53,
	CP_WHERE_AM_I = 0x62,
};

/* The dwords of a5xx's preemption record. */
enum {
	RECORD_RPTR = 4,
	RECORD_WPTR = 5,
	RECORD_RPTR_ADDR = 6,
	RECORD_RING_BASE = 8
};

/* The ring, at depth 0, or an indirect buffer. */
struct commands {
	uint64_t base;
	uint32_t position, end;
	int depth;
};

static enum pipe current_pipe = PIPE_BOTH;

static void run(struct commands *commands);

static uint32_t *memory(uint64_t address, uint64_t index)
{
	return translate(STREAM_GPU, address + 4 * index);
}

static uint32_t next(struct commands *commands)
{
	uint32_t index = commands->position++;

	return *memory(commands->base, commands->depth ? index : index % RING_DWORDS);
}

static uint64_t next_address(struct commands *commands)
{
	uint64_t low = next(commands);

	return low | (uint64_t)next(commands) << 32;
}

static void write_register(uint32_t offset, uint32_t value, bool from_user)
{
	if (slot_by_select(offset)) {
		if (from_user)
			rules_check_reserved(offset, "an indirect buffer");
		model.ring_selects++;
		counters_select(offset, current_pipe, value);
	} else if (offset == A6XX_RBBM_PERFCTR_SRAM_INIT_CMD && model.generation > 5) {
		model.zeroings++;
		counters_zero();
	} else if (offset < GPU_SIZE / 4) {
		model.gpu[offset] = value;
	}
}

/* msm copies 64-bit counters to memory around each submit. */
static void copy_register(struct commands *payload)
{
	uint32_t offset = next(payload) & 0x3ffff;
	uint64_t address = next_address(payload);
	const struct slot *slot = slot_by_counter(offset);
	uint64_t value;

	counters_catch_up();
	value = slot ? slot->count : always_on_ticks();
	*memory(address, 0) = (uint32_t)value;
	*memory(address, 1) = value >> 32;
}

/* A submit ends with an event that writes its fence and raises the interrupt. */
static void write_event(struct commands *payload)
{
	bool ends_submit = next(payload) & EVENT_RAISES_IRQ;
	uint64_t address = next_address(payload);

	if (ends_submit && model.hang_next) {
		model.hang_next = false;
		model.hung = true;
		return;
	}
	*memory(address, 0) = next(payload);
	if (ends_submit) {
		model.submits++;
		gpu_interrupt(INT_CACHE_FLUSH_TS);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static void run_command(enum opcode opcode, struct commands payload, uint32_t length)
{
	struct commands buffer = { .depth = payload.depth + 1 };
	uint64_t address;

	switch (opcode) {
	case CP_THREAD_CONTROL:
		current_pipe = next(&payload) & PIPE_BOTH;
		break;
	case CP_MEM_WRITE:
		address = next_address(&payload);
		for (uint32_t i = 0; i + 2 < length; i++)
			*memory(address, i) = next(&payload);
		break;
	case CP_REG_TO_MEM:
		copy_register(&payload);
		break;
	case CP_INDIRECT_BUFFER:
		buffer.base = next_address(&payload);
		buffer.end = next(&payload) & 0xfffff;
		if (buffer.depth <= MAX_DEPTH)
			run(&buffer);
		break;
	case CP_EVENT_WRITE:
		if (length == 4)
			write_event(&payload);
		break;
	case CP_SMMU_TABLE_UPDATE:
		smmu_switch_gpu_table(next_address(&payload));
		break;
	case CP_WHERE_AM_I:
		*memory(next_address(&payload), 0) = model.gpu[CP_RB_RPTR];
		break;
	}
}

/* Each field of a header is followed by a bit that makes its parity odd. */
static bool field(uint32_t header, int shift, int width, uint32_t *value)
{
	*value = header >> shift & (BIT(width) - 1);
	return __builtin_parity(header >> shift & (BIT(width + 1) - 1));
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static void run(struct commands *commands)
{
	while (commands->position < commands->end && !model.hung) {
		uint32_t header = next(commands), target, length;

		if (header >> 28 == 4 && field(header, 8, 19, &target) &&
		    field(header, 0, 7, &length)) {
			for (uint32_t i = 0; i < length; i++)
				write_register(target + i, next(commands), commands->depth);
		} else if (header >> 28 == 7 && field(header, 16, 7, &target) &&
			   field(header, 0, 15, &length)) {
			run_command(target, *commands, length);
			commands->position += length;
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
	run(&ring);
	model.gpu[CP_RB_RPTR] = ring.position % RING_DWORDS;
	if (shadow)
		*memory(shadow, 0) = model.gpu[CP_RB_RPTR];
}

/* a5xx has a ring for each priority, and even the default one is reached by preemption. */
static void switch_ring(void)
{
	uint64_t from = join(&model.gpu[A5XX_CP_CONTEXT_SWITCH_SAVE_ADDR]);
	uint64_t to = join(&model.gpu[A5XX_CP_CONTEXT_SWITCH_RESTORE_ADDR]);

	*memory(from, RECORD_RPTR) = model.gpu[CP_RB_RPTR];
	split(&model.gpu[A5XX_CP_CONTEXT_SWITCH_SAVE_ADDR], to);
	split(&model.gpu[CP_RB_BASE], join(memory(to, RECORD_RING_BASE)));
	split(&model.gpu[CP_RB_RPTR_ADDR], join(memory(to, RECORD_RPTR_ADDR)));
	model.gpu[CP_RB_RPTR] = *memory(to, RECORD_RPTR);
	model.gpu[CP_RB_WPTR] = *memory(to, RECORD_WPTR);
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
