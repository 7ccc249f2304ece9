/* SPDX-License-Identifier: MIT */
/*
 * A model of an Adreno, as a QEMU plugin. Its registers are guest RAM: the model updates them just
 * before a load, and reacts just after a load or a store. Register offsets count dwords. All of it
 * runs under one lock, in plugin.c.
 */
#ifndef RIG_MODEL_H
#define RIG_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../kmod/board.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1U << (n))

/* Physical addresses, as in board.dts. */
#define RAM_BASE 0x40000000U
#define RAM_SIZE 0x40000000U
#define GPU_BASE 0x7f000000U
#define GPU_SIZE 0x40000U
#define RSCC_BASE 0x7f140000U
#define SMMU_BASE 0x7f200000U
#define BOARD_BASE 0x7f300000U
#define QMP_BASE 0x7f310000U
#define LLCC_BASE 0x7f400000U
#define SMEM_BASE 0x7f800000U

#define REGISTER_MASK 0x3ffff
#define CP_RB_RPTR 0x806
#define INT_CP_SW BIT(8)
#define INT_CACHE_FLUSH_TS BIT(20)

enum pipe {
	PIPE_NONE,
	PIPE_BR,
	PIPE_BV,
	PIPE_BOTH
};

/* The registers that move from one generation to the next. */
struct layout {
	uint32_t perfctr_cntl;
	uint32_t always_on;
	uint32_t status;
	uint32_t int_status, int_clear;
	uint32_t protect_cntl, protect, protect_entries;
	uint32_t zero_counters; /* from a6xx */
	uint32_t aperture; /* from a7xx */
};

struct model {
	int generation;
	bool legacy_gmu; /* a630's, with its own handshakes */
	const struct layout *layout;
	uint32_t *gpu;
	struct board_page *board;
	int qtest_fd;
	int report_fd;

	bool powered, busy, frozen, hang_next, preempt_next, hung;
	uint64_t ticks;
	uint64_t reads, writes, cpu_selects, ring_selects, submits, resets, zeroings, buffer_words;
};

extern struct model model;

static inline uint64_t join(const uint32_t *halves)
{
	return halves[0] | (uint64_t)halves[1] << 32;
}

static inline void split(uint32_t *halves, uint64_t value)
{
	halves[0] = (uint32_t)value;
	halves[1] = value >> 32;
}

/* memory.c */
enum stream {
	STREAM_GPU = 0,
	STREAM_GMU = 5
};

bool memory_init(int ram_fd);
uint32_t *physical(uint64_t address);
/* Returns the dword at a device's address. A fault is reported, and gives a scratch dword. */
uint32_t *translate(enum stream stream, uint64_t address);
uint32_t *gpu_memory(uint64_t address, uint64_t index);
void smmu_switch_gpu_table(uint64_t table);

/* gpu.c */
uint64_t host_ns(void);
uint64_t always_on_ticks(void);
enum pipe gpu_aperture(void);
void gpu_init(void);
void gpu_set_power(bool on);
void gpu_refresh(bool for_msm);
void gpu_loaded(uint32_t offset, bool by_msm);
void gpu_stored(uint32_t offset, bool by_msm);
void gpu_interrupt(uint32_t cause);

/* groups.c */
#define GROUP_COUNT 28
#define MAX_SLOTS 24
#define MAX_SLICE_SELECTS 2

struct group {
	uint32_t slots; /* 0 if the generation lacks the group */
	uint32_t select;
	uint32_t counter;
	unsigned int flags;
	enum pipe pipe; /* set if only this pipe reaches the selects */
	uint32_t slice_selects[MAX_SLICE_SELECTS]; /* a8xx: more selects, which must agree */
};

#define FIRST_RESERVED BIT(0)
#define UNSAFE_WHEN_BUSY BIT(1)

extern const char *const group_names[GROUP_COUNT];
const struct group *groups_of(int generation);

/* counters.c */
struct slot {
	const struct group *group;
	unsigned int group_number, index;
	uint32_t select;
	uint32_t slice_selects[MAX_SLICE_SELECTS];
	uint64_t count;
	uint64_t shown; /* the count whose lo is in RAM */
};

void counters_init(void);
uint32_t select_offset(const struct slot *slot);
struct slot *slot_by_name(const char *group, uint64_t index);
struct slot *slot_by_counter(uint32_t lo_offset);
/* Returns the first slot with this select or slice select, on whichever pipe. */
struct slot *slot_by_select(uint32_t offset);
void counters_catch_up(void);
void counters_tick(uint64_t ticks);
void counters_show(void);
void counters_latch(const struct slot *slot);
void counters_aperture_moved(void);
uint32_t counters_selected(uint32_t offset, enum pipe pipe);
void counters_select(uint32_t offset, enum pipe pipe, uint32_t id);
void counters_set_enabled(bool on);
void counters_zero(void);
void counters_reset(void);

/* ring.c */
struct commands {
	uint64_t base;
	uint32_t position, end;
	int depth; /* 0 in the ring, and more in an indirect buffer */
};

uint32_t ring_next(struct commands *commands);
uint64_t ring_next_address(struct commands *commands);
void ring_run(struct commands *commands);
void ring_stored(uint32_t offset);

/* packets.c */
void packet_write_register(const struct commands *commands, uint32_t offset, uint32_t value);
/* Returns how many dwords to skip after the payload. */
uint32_t packet_run(uint32_t opcode, struct commands payload, uint32_t length);

/* protect.c: reports an indirect buffer's access to a protected register, and returns false. */
bool protect_check(uint32_t offset, bool write);

/* gmu.c */
void gmu_init(void);
void gmu_refresh(void);
void gmu_show_collapse(void);
void gmu_react(void);
bool gmu_is_awake(void);

/* rules.c */
__attribute__((format(printf, 1, 2))) void report(const char *format, ...);
void rules_check_access(uint32_t offset, bool store, bool by_msm);
void rules_check_reserved(uint32_t offset, const char *writer);
void rules_note_work(void);
void rules_note_reset(void);

/* control.c */
void control_run(void);

#endif
