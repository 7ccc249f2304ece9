/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Slot allocation, totals and streams: a state machine shared by the module and the library's
 * simulator. It has no clock, allocator or lock. Callers supply time and memory, and serialise.
 */
#ifndef PERFCNTR_CORE_H
#define PERFCNTR_CORE_H

#include "../../registers/tables.h"
#include "../uapi/perfcntr.h"

#define PERFCNTR_TICK_NS (20 * NSEC_PER_MSEC)

struct perfcntr_power {
	u32 generation; /* changes whenever the registers may have been lost */
	bool on;
	enum perfcntr_ioc_status cause; /* of the latest change: ASLEEP or RESET */
};

struct perfcntr_hw;

/**
 * struct perfcntr_hw_ops - The way to the registers.
 * @enter: Fill in the power state. If it is on, it stays on until @leave, and the core does not
 *	   sleep in between. If it is off, @leave is not called.
 * @leave: End what @enter began.
 * @read: Read a register, between @enter and @leave.
 * @write: Write a register, between @enter and @leave.
 * @keep_awake: Optional. Called at each tick while anything is claimed.
 */
struct perfcntr_hw_ops {
	void (*enter)(struct perfcntr_hw *hw, u64 now, struct perfcntr_power *power);
	void (*leave)(struct perfcntr_hw *hw);
	u32 (*read)(struct perfcntr_hw *hw, u32 reg);
	void (*write)(struct perfcntr_hw *hw, u32 reg, u32 value);
	void (*keep_awake)(struct perfcntr_hw *hw);
};

struct perfcntr_hw {
	const struct perfcntr_hw_ops *ops;
	const struct perfcntr_chip *chip;
};

enum perfcntr_slot_state {
	PERFCNTR_SLOT_FREE,
	PERFCNTR_SLOT_PENDING,
	PERFCNTR_SLOT_WRITTEN, /* pending, until the select reads back and a baseline is taken */
	PERFCNTR_SLOT_LIVE,
};

struct perfcntr_slot {
	struct perfcntr_ioc_value value; /* as of the latest full read */
	u64 raw; /* the counter at that read */
	u64 ahead; /* what reads of lo alone have added since: not yet checked */
	u64 sampled_in; /* the round in which lo was last read */
	u64 checked_in;
	u64 pending_since; /* the epoch then; a commit with an older token does not count */
	const struct perfcntr_group_table *group;
	const struct perfcntr_slot_regs *regs;
	enum perfcntr_slot_state state;
	u32 countable;
	u32 last_lo;
	u32 invalidations; /* of the reads of lo alone, by a gap or a wrap of lo */
	u32 users;
	u32 cpu_users; /* those that cannot program it through the ring */
	bool missed; /* the latest write through the ring did not read back */
	bool unverifiable; /* its select does not read back, so a theft would go unseen */
};

struct perfcntr_core_stream;

struct perfcntr_core {
	struct perfcntr_hw *hw;
	const struct perfcntr_generation *gen;
	struct perfcntr_slot slots[PERFCNTR_MAX_SLOTS];
	struct perfcntr_slot *used[PERFCNTR_MAX_SLOTS];
	struct perfcntr_core_stream *streams[PERFCNTR_IOC_MAX_STREAMS];
	u32 num_used;
	u32 num_streams;
	struct perfcntr_power power;
	u64 cycles; /* the driver's cycle counter, which shows when all counters were zeroed */
	u64 epoch; /* rises whenever a slot becomes pending */
	u64 round; /* numbers each batch of reads; streams that share a slot share its read */
	u64 tick_ns;
	u64 next_tick;
};

struct perfcntr_core_claim {
	struct perfcntr_slot *slots[PERFCNTR_IOC_MAX_COUNTERS];
	u32 num_slots;
	bool ring;
};

/* What a round has read for a stream, and so what there is to record. */
enum perfcntr_stream_step {
	PERFCNTR_STEP_NONE,
	PERFCNTR_STEP_SETTLE, /* a check, with no sample due */
	PERFCNTR_STEP_CHECKED,
	PERFCNTR_STEP_UNCHECKED,
};

struct perfcntr_core_stream {
	const struct perfcntr_core_claim *claim;
	struct perfcntr_ioc_ring *ring; /* shared with a client that is not trusted */
	u64 period;
	u64 due;
	u64 lost; /* since the latest record */
	u64 unchecked; /* samples, lost ones included, that the unpublished records stand for */
	u64 invalidations; /* the sum over its slots, when it last published */
	u32 capacity;
	u32 watermark;
	u32 head; /* records published */
	u32 staged; /* records written */
	enum perfcntr_stream_step step;
	bool running;
};

/* slots.c */
void perfcntr_core_init(struct perfcntr_core *core, struct perfcntr_hw *hw);
int perfcntr_core_claim(struct perfcntr_core *core, struct perfcntr_core_claim *claim,
			struct perfcntr_ioc_counter *counters, u32 count, u32 *failed, u64 now);
void perfcntr_core_release(struct perfcntr_core *core, struct perfcntr_core_claim *claim);
int perfcntr_core_describe_slot(const struct perfcntr_core *core, struct perfcntr_ioc_slot *info);
u32 perfcntr_core_get_pending(struct perfcntr_core *core, const struct perfcntr_core_claim *claim,
			      struct perfcntr_ioc_write *writes, u64 *token, u64 now);
void perfcntr_core_commit(struct perfcntr_core *core, const struct perfcntr_core_claim *claim,
			  u64 token, u64 now);

/* sampler.c */
void perfcntr_core_poll_power(struct perfcntr_core *core, u64 now);
void perfcntr_core_check(struct perfcntr_core *core, struct perfcntr_slot *const *slots, u32 count,
			 u64 now);
void perfcntr_core_sample(struct perfcntr_core *core, struct perfcntr_slot *const *slots, u32 count,
			  u64 now);
void perfcntr_core_read(struct perfcntr_core *core, const struct perfcntr_core_claim *claim,
			struct perfcntr_ioc_value *values, u64 now);

/* stream.c */
int perfcntr_core_size_stream(const struct perfcntr_core_claim *claim,
			      struct perfcntr_ioc_stream *config);
int perfcntr_core_start_stream(struct perfcntr_core *core, struct perfcntr_core_stream *stream,
			       const struct perfcntr_core_claim *claim,
			       const struct perfcntr_ioc_stream *config, void *memory, u64 now);
void perfcntr_core_stop_stream(struct perfcntr_core *core, struct perfcntr_core_stream *stream,
			       u64 now);
void perfcntr_core_drop_stream(struct perfcntr_core *core, struct perfcntr_core_stream *stream);
bool perfcntr_core_stream_ready(const struct perfcntr_core_stream *stream);
u64 perfcntr_core_next_due(const struct perfcntr_core *core);
void perfcntr_core_measure(struct perfcntr_core *core, u64 now);
void perfcntr_core_record(struct perfcntr_core_stream *stream, u64 now);
void perfcntr_core_run(struct perfcntr_core *core, u64 now);

#endif
