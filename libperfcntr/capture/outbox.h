/* SPDX-License-Identifier: MIT */
/* Samples of finished scopes, until the query reads them. In a replay, until its last run ends. */
#ifndef PERFCNTR_CAPTURE_OUTBOX_H
#define PERFCNTR_CAPTURE_OUTBOX_H

#include "work.h"

struct sample {
	struct perfcntr_scope scope;
	u64 end_ns, duration_ns;
	u64 row;
	u8 flags;
	const struct work *work;
};

struct outbox {
	VECTOR(struct sample) samples;
	size_t next;
	u64 num_rows;
	bool brackets;

	/* In a replay, the nth scope of a name in each run makes one row. */
	bool holding;
	struct names names, rows;
	VECTOR(u64) occurrences; /* of each name, in this run */
};

/* Counts one more @name in this run. Returns how many came before, or a negative errno value. */
s64 perfcntr_outbox_count(struct outbox *outbox, const char *name);

/* Returns the number of a scope's row, or a negative errno value. @process is the same in each run. */
s64 perfcntr_outbox_row(struct outbox *outbox, u64 process, const char *name);

/* For a scope that gets no row. Those after it keep their places in a replay. */
int perfcntr_outbox_skip(struct outbox *outbox, u64 process, const char *name);

/* Whether an earlier run has made a row for the next scope of this name. */
bool perfcntr_outbox_has_row(const struct outbox *outbox, u64 process, const char *name);

/* Copies it. Those of one row must follow each other. */
int perfcntr_outbox_add(struct outbox *outbox, const struct sample *sample);

void perfcntr_outbox_next_run(struct outbox *outbox);
void perfcntr_outbox_release(struct outbox *outbox);

/* For a replay that has just been released: how many rows some run lacks. */
u64 perfcntr_outbox_unmatched(const struct outbox *outbox, u32 num_runs);

/* Moves as many as fit into an empty block of the plan's inputs. Returns how many. */
int perfcntr_outbox_read(struct outbox *outbox, const struct perfcntr_plan *plan,
			 struct perfcntr_block *block);
void perfcntr_outbox_free(struct outbox *outbox);

static inline size_t outbox_waiting(const struct outbox *outbox)
{
	return outbox->holding ? 0 : outbox->samples.count - outbox->next;
}

#endif
