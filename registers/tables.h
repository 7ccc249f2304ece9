/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The shape of the tables that are generated from the JSON files in this folder. */
#ifndef PERFCNTR_TABLES_H
#define PERFCNTR_TABLES_H

#include "../common/env.h"

/* The generator refuses data that exceeds these. */
#define PERFCNTR_MAX_GROUPS 64
#define PERFCNTR_MAX_GROUP_SLOTS 32
#define PERFCNTR_MAX_SLOTS 256

/* The values are the hardware's, for the aperture and for the ring. */
enum perfcntr_pipe {
	PERFCNTR_PIPE_NONE,
	PERFCNTR_PIPE_BR,
	PERFCNTR_PIPE_BV,
};

/* How the CPU may write a group's selects while the GPU is running. */
enum perfcntr_select_access {
	PERFCNTR_SELECT_DIRECT,
	PERFCNTR_SELECT_APERTURE, /* choose the pipe first; a twin may have the same offsets */
	PERFCNTR_SELECT_WHEN_IDLE, /* otherwise through the ring */
};

/* All registers are dword offsets into the GPU's window. */
struct perfcntr_slot_regs {
	u32 select;
	u32 lo;
	u32 hi;
	u32 slice_select[2]; /* take the same id as select; 0 where there is none */
};

struct perfcntr_countable {
	const char *name; /* upstream's, without A7XX_, A8XX_ and PERF_ */
	u32 id;
};

struct perfcntr_group_table {
	const char *name;
	const struct perfcntr_slot_regs *slots;
	const struct perfcntr_countable *countables; /* by rising id, which may have gaps */
	u32 num_slots;
	u32 num_countables;
	u32 first_slot; /* slots in all earlier groups */
	u32 first_counter; /* countables in all earlier groups */
	u32 reserved; /* a bit for each slot that is never handed out or written */
	u32 kgsl_id;
	enum perfcntr_pipe pipe;
	enum perfcntr_select_access access;
	bool write_only; /* the CPU must never read its selects */
	bool twin; /* an earlier group has the same countables */
};

struct perfcntr_counter_ref {
	u16 group;
	u16 countable; /* an index, not an id */
};

/*
 * A chip without BV groups has a copy of its generation that ends before them. The name, the number
 * and every index are the same, and perfcntr_table_group() finds no BV group in it.
 */
struct perfcntr_generation {
	const char *name; /* "a6xx" */
	u32 number; /* 6 */
	u32 revision_mask; /* of a chip's id: its last byte, but a8xx has its slices in bits 7:4 */
	const struct perfcntr_group_table *groups; /* CP comes first */
	const struct perfcntr_counter_ref *by_name; /* by upper-case name, without twins */
	u32 num_names;
	u32 num_groups;
	u32 num_slots;
	u32 num_counters;
	u32 enable; /* RBBM_PERFCTR_CNTL */
	u32 status; /* RBBM_STATUS: idle when all bits but bit 0 are clear */
	u32 aperture; /* CP_APERTURE_CNTL_HOST, pipe from bit 12; 0 where there is none */
	u32 gx_status; /* in the GMU: shows the power of GX, which holds the counters; may be 0 */
	u32 gx_off; /* the bits of gx_status that mean off */
	u32 always_count; /* id of CP_ALWAYS_COUNT, which the driver keeps in CP slot 0 */
	u32 last_register; /* the highest offset in this generation's tables */
	bool zeroed_on_switch; /* msm clears the counters on a context switch without SYSPROF */
};

struct perfcntr_chip {
	const char *name; /* "a630" */
	u32 id; /* with the revision cleared */
	const struct perfcntr_generation *gen;
	u32 num_sp; /* 0 if unknown */
	bool power_collapse; /* between frames, on Linux 6.18 and later */
};

/* Another name for a chip, or another id; the other member is the chip's own. */
struct perfcntr_chip_alias {
	const char *name;
	u32 id;
	const struct perfcntr_chip *chip;
};

extern const struct perfcntr_chip perfcntr_chips[];
extern const u32 perfcntr_num_chips;
extern const struct perfcntr_chip_alias perfcntr_chip_aliases[]; /* ends with a NULL name */

/* These return NULL for what the tables lack. Names match in any case. */
const struct perfcntr_chip *perfcntr_table_chip_by_name(const char *name);
const struct perfcntr_chip *perfcntr_table_chip_by_id(u32 chip_id);
const struct perfcntr_group_table *perfcntr_table_group(const struct perfcntr_generation *gen,
							const char *name);
const struct perfcntr_countable *perfcntr_table_countable(const struct perfcntr_group_table *group,
							  u32 id);

#endif
