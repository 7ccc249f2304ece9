/* SPDX-License-Identifier: MIT */
/* From one process's marks and work to its scopes: frames, labels, kernels, submits and itself. */
#ifndef PERFCNTR_CAPTURE_SCOPES_H
#define PERFCNTR_CAPTURE_SCOPES_H

#include "outbox.h"

/**
 * struct span - A scope that has ended, whether or not it is of the kind that makes the rows.
 * @track: Spans of one process and track nest. Frames and the process itself have none.
 * @depth: How many labels are open around it.
 * @start_ns: By the wall clock for a frame or a process; otherwise on the GPU.
 * @busy_ns: The GPU's time for it; without brackets, the time between its marks.
 * @status: Of @busy_ns.
 */
struct span {
	struct perfcntr_scope scope;
	const char *process;
	u64 track;
	unsigned int depth;
	u64 start_ns, end_ns, busy_ns;
	u8 status;
};

/* What all processes of a run share. */
struct scope_rules {
	struct work_plan plan;
	enum perfcntr_scope_kind kind; /* of the rows */
	u64 from_ns; /* scopes that begin earlier are left out */
	u64 max_rows, max_frames_ns; /* 0 for no limit */
	u64 rows, frames_ns; /* so far */
	u64 most_nested_rows; /* inside one outermost label, and so in one counter pass */
	u64 frames_end_ns; /* the latest */
	bool follows; /* a replay's first run has chosen the rows by time, and this one has those */
	struct outbox outbox;
	int (*on_span)(void *context, const struct span *span);
	void *context;
};

struct open_scope {
	enum perfcntr_scope_kind kind;
	u64 track, start_ns;
	struct work *sum;
	size_t length; /* of the name that the program gave */
	u32 namesakes; /* labels of that name around it */
	char name[CAPTURE_NAME_MAX + sizeof("'4294967295")];
};

struct scopes {
	struct scope_rules *rules;
	int32_t pid;
	char name[64];
	u64 identity;
	u64 start_ns;
	u32 turn;
	struct open_scope frame;
	bool in_frame;
	VECTOR(struct open_scope) open;
	u64 nested_rows; /* since the last outermost label ended */
	bool overflowed; /* @open has been full */
	u64 deferred; /* submits that the driver still keeps back */
	bool ever_deferred;
	bool blind; /* its submits, if it makes any, do not come through the brackets */
	struct work **totals; /* for each pass: of the exact work, and of the invalid */
};

int perfcntr_scopes_init(struct scopes *scopes, struct scope_rules *rules,
			 const struct capture_log *log, int32_t pid, u64 start_ns);
void perfcntr_scopes_free(struct scopes *scopes);

/* @track is its queue, or 0 if that is not known. */
int perfcntr_scopes_add(struct scopes *scopes, const struct work *work, u64 track);

/* What the mark opens begins at @next_ns, which is later than its own time if the pass changed. */
int perfcntr_scopes_mark(struct scopes *scopes, const struct capture_event *mark, u64 next_ns);

/* A render pass or a dispatch. Its submit is added by itself. */
int perfcntr_scopes_add_pass(struct scopes *scopes, const struct work *work, const char *name);

/* Events were dropped, so nothing that is open can be finished. */
void perfcntr_scopes_break(struct scopes *scopes);

/* For a process that has exited: says so if a label has no row because it is still open. */
void perfcntr_scopes_note_unended(const struct scopes *scopes);

int perfcntr_scopes_end(struct scopes *scopes, u64 end_ns);

static inline bool has_enough_rows(const struct scope_rules *rules)
{
	return (rules->max_rows && rules->rows >= rules->max_rows) ||
	       (rules->max_frames_ns && rules->frames_ns >= rules->max_frames_ns);
}

#endif
