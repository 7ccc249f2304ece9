// SPDX-License-Identifier: MIT
/* What each packet does. The rest, which set state for shaders that never run, are passed over. */
#include "model.h"

#define MAX_DEPTH 3
#define PREEMPTION_TICKS 777
#define PREEMPTION_TIME 1920 /* 100 us of the always-on timer */

#define READ_IS_64_BITS BIT(30)
#define SUM_IS_64_BITS BIT(29)
#define TEST_IS_OF_SCRATCH BIT(18)
#define UPDATE_IS_OF_SCRATCH BIT(19)
#define CONDITION_IS_PREDICATE 1

#define EVENT_RAISES_IRQ BIT(31)
#define A6XX_EVENT_WRITES_TIME BIT(30)
#define A7XX_EVENT_STAYS_ON_CHIP BIT(24)
#define A7XX_EVENT_SOURCE_IS_TIME 3

enum opcode {
	CP_THREAD_CONTROL = 0x17,
	CP_REG_RMW = 0x21,
	CP_EXEC_CS = 0x33,
	CP_DRAW_INDX_OFFSET = 0x38,
	CP_REG_TEST = 0x39,
	CP_MEM_WRITE = 0x3d,
	CP_REG_TO_MEM = 0x3e,
	CP_INDIRECT_BUFFER = 0x3f,
	CP_MEM_TO_REG = 0x42,
	CP_EVENT_WRITE = 0x46,
	CP_COND_REG_EXEC = 0x47,
	CP_SMMU_TABLE_UPDATE = 0x53,
	CP_CONTEXT_REG_BUNCH = 0x5c,
	CP_WHERE_AM_I = 0x62,
	CP_MEM_TO_MEM = 0x73,
};

static enum pipe current_pipe = PIPE_BOTH;
static uint32_t predicates;
static uint64_t time_away;

/* The ring is msm's own, and msm lifts the protection there when it needs to. */
static bool allowed(const struct commands *commands, uint32_t offset, bool write)
{
	return !commands->depth || protect_check(offset, write);
}

void packet_write_register(const struct commands *commands, uint32_t offset, uint32_t value)
{
	if (!allowed(commands, offset, true))
		return;
	if (slot_by_select(offset)) {
		if (commands->depth)
			rules_check_reserved(offset, "an indirect buffer");
		model.ring_selects++;
		counters_select(offset, current_pipe, value);
	} else if (offset == model.layout->zero_counters && model.generation > 5) {
		model.zeroings++;
		counters_zero();
	} else if (offset < GPU_SIZE / 4) {
		model.gpu[offset] = value;
	}
}

/* @now is the always-on time, which the caller takes once so that its halves agree. */
static uint32_t read_register(const struct commands *commands, uint32_t offset, uint64_t now)
{
	const struct slot *lo = slot_by_counter(offset), *hi = slot_by_counter(offset - 1);
	uint32_t timer = offset - model.layout->always_on;

	if (!allowed(commands, offset, false))
		return 0;
	if (lo || hi)
		return lo ? (uint32_t)lo->count : hi->count >> 32;
	if (slot_by_select(offset))
		return counters_selected(offset, current_pipe);
	/* From a6xx a second timer follows the first, and stops only for preemption. */
	if (timer < (model.generation == 5 ? 2 : 4))
		return (timer < 2 ? now : now - time_away) >> timer % 2 * 32;
	return offset < GPU_SIZE / 4 ? model.gpu[offset] : 0;
}

static void copy_from_registers(struct commands *payload)
{
	uint32_t flags = ring_next(payload), count = flags >> 18 & 0xfff;
	uint32_t least = flags & READ_IS_64_BITS ? 2 : 1;
	uint64_t address = ring_next_address(payload), now = always_on_ticks();

	counters_catch_up();
	for (uint32_t i = 0; i < count || i < least; i++)
		*gpu_memory(address, i) = read_register(payload, (flags & REGISTER_MASK) + i, now);
}

static void copy_to_registers(struct commands *payload)
{
	uint32_t flags = ring_next(payload), count = flags >> 19 & 0x7ff;
	uint64_t address = ring_next_address(payload);

	for (uint32_t i = 0; i < count || i < 1; i++)
		packet_write_register(payload, (flags & REGISTER_MASK) + i,
				      *gpu_memory(address, i));
}

static void write_pairs(struct commands *payload, uint32_t length)
{
	for (uint32_t i = 0; i < length / 2; i++) {
		uint32_t offset = ring_next(payload) & REGISTER_MASK;

		packet_write_register(payload, offset, ring_next(payload));
	}
}

static void store_64(uint64_t address, uint64_t value)
{
	*gpu_memory(address, 0) = (uint32_t)value;
	*gpu_memory(address, 1) = value >> 32;
}

/* Adds up to three terms, each with a bit that negates it. A query ends with one such sum. */
static void add_in_memory(struct commands *payload, uint32_t length)
{
	uint32_t flags = ring_next(payload);
	uint64_t result = ring_next_address(payload), sum = 0;

	for (uint32_t i = 0; i + 1 < length / 2; i++) {
		uint64_t address = ring_next_address(payload);
		uint32_t term[] = { *gpu_memory(address, 0),
				    flags & SUM_IS_64_BITS ? *gpu_memory(address, 1) : 0 };

		sum = flags & BIT(i) ? sum - join(term) : sum + join(term);
	}
	if (flags & SUM_IS_64_BITS)
		store_64(result, sum);
	else
		*gpu_memory(result, 0) = (uint32_t)sum;
}

/* Turnip keeps the number of a query's pass in a register, and skips the other passes' packets. */
static void set_predicate(struct commands *payload)
{
	uint32_t flags = ring_next(payload), predicate = BIT(flags >> 26 & 31), value = 0;

	if (!(flags & TEST_IS_OF_SCRATCH))
		value = read_register(payload, flags & REGISTER_MASK, always_on_ticks());
	predicates &= ~predicate;
	if (value & BIT(flags >> 20 & 31))
		predicates |= predicate;
}

/* Conditions on anything but a predicate, such as the render mode, are taken to hold. */
static uint32_t dwords_to_skip(struct commands *payload)
{
	uint32_t flags = ring_next(payload), dwords = ring_next(payload) & 0xffffff;
	bool holds = flags >> 28 != CONDITION_IS_PREDICATE || predicates & BIT(flags >> 18 & 31);

	return holds ? 0 : dwords;
}

/* Other work runs for a while, during which the submit's own timer stands still. */
static void preempt(void)
{
	model.preempt_next = false;
	counters_tick(PREEMPTION_TICKS);
	for (uint64_t start = always_on_ticks(); always_on_ticks() < start + PREEMPTION_TIME;)
		continue;
	time_away += PREEMPTION_TIME;
}

/* After a dword of flags come the instances and vertices, or the workgroups along each axis. */
static void work(struct commands *payload, int dimensions)
{
	uint64_t ticks = 1;

	ring_next(payload);
	for (int i = 0; i < dimensions; i++)
		ticks *= ring_next(payload);
	counters_tick(ticks);
	model.hung = model.hang_next;
	model.hang_next = false;
	if (model.preempt_next)
		preempt();
}

static bool event_writes_time(uint32_t flags)
{
	if (model.generation >= 7)
		return (flags >> 20 & 7) == A7XX_EVENT_SOURCE_IS_TIME;
	return flags & A6XX_EVENT_WRITES_TIME;
}

/* A submit ends with an event that writes its fence and raises the interrupt. */
static void write_event(struct commands *payload, uint32_t length)
{
	uint32_t flags = ring_next(payload);
	bool ends_submit = flags & EVENT_RAISES_IRQ;

	if (length < 3 || (model.generation >= 7 && flags & A7XX_EVENT_STAYS_ON_CHIP))
		return;
	if (ends_submit && model.hang_next) {
		model.hang_next = false;
		model.hung = true;
		return;
	}
	if (event_writes_time(flags)) {
		store_64(ring_next_address(payload), always_on_ticks());
	} else if (length == 4) {
		uint64_t address = ring_next_address(payload);

		*gpu_memory(address, 0) = ring_next(payload);
	}
	if (ends_submit) {
		model.submits++;
		gpu_interrupt(INT_CACHE_FLUSH_TS);
	}
}

static void write_memory(struct commands *payload, uint32_t length)
{
	uint64_t address = ring_next_address(payload);

	for (uint32_t i = 0; i + 2 < length; i++)
		*gpu_memory(address, i) = ring_next(payload);
}

static void call_buffer(struct commands *payload)
{
	struct commands buffer = { .depth = payload->depth + 1 };

	buffer.base = ring_next_address(payload);
	buffer.end = ring_next(payload) & 0xfffff;
	model.buffer_words += buffer.end;
	if (buffer.depth <= MAX_DEPTH)
		ring_run(&buffer);
}

/* No counter is driven by this packet's result, so it is only checked. */
static void check_update(struct commands *payload)
{
	uint32_t flags = ring_next(payload);

	if (!(flags & UPDATE_IS_OF_SCRATCH))
		allowed(payload, flags & REGISTER_MASK, true);
}

uint32_t packet_run(uint32_t opcode, struct commands payload, uint32_t length)
{
	switch ((enum opcode)opcode) {
	case CP_THREAD_CONTROL:
		current_pipe = ring_next(&payload) & PIPE_BOTH;
		break;
	case CP_REG_RMW:
		check_update(&payload);
		break;
	case CP_EXEC_CS:
		work(&payload, 3);
		break;
	case CP_DRAW_INDX_OFFSET:
		work(&payload, 2);
		break;
	case CP_REG_TEST:
		set_predicate(&payload);
		break;
	case CP_MEM_WRITE:
		write_memory(&payload, length);
		break;
	case CP_REG_TO_MEM:
		copy_from_registers(&payload);
		break;
	case CP_INDIRECT_BUFFER:
		call_buffer(&payload);
		break;
	case CP_MEM_TO_REG:
		copy_to_registers(&payload);
		break;
	case CP_EVENT_WRITE:
		write_event(&payload, length);
		break;
	case CP_COND_REG_EXEC:
		return dwords_to_skip(&payload);
	case CP_SMMU_TABLE_UPDATE:
		smmu_switch_gpu_table(ring_next_address(&payload));
		break;
	case CP_CONTEXT_REG_BUNCH:
		write_pairs(&payload, length);
		break;
	case CP_WHERE_AM_I:
		*gpu_memory(ring_next_address(&payload), 0) = model.gpu[CP_RB_RPTR];
		break;
	case CP_MEM_TO_MEM:
		add_in_memory(&payload, length);
		break;
	}
	return 0;
}
