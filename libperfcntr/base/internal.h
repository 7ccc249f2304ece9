/* SPDX-License-Identifier: MIT */
/* Helpers for every part of the library. */
#ifndef PERFCNTR_INTERNAL_H
#define PERFCNTR_INTERNAL_H

#include <perfcntr.h>

#include "common/env.h"

#define NUM_STATUSES (PERFCNTR_OUT_OF_RANGE + 1)

#define __printf(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

static inline bool has_value(uint8_t status)
{
	return status <= PERFCNTR_PARTIAL;
}

/* The arguments may include perfcntr_last_error(), to add to it. */
void perfcntr_set_error(const char *format, ...) __printf(1, 2);

/* Completes the message that was just set. */
void perfcntr_set_cause(int error, enum perfcntr_hint hint);

int perfcntr_last_cause(void);

/* The latest failure's negative errno value, for callers that were told only false or NULL. */
static inline int perfcntr_last_failure(void)
{
	int error = -perfcntr_last_cause();

	return error < 0 ? error : -EINVAL;
}

void perfcntr_log(enum perfcntr_hint hint, const char *format, ...) __printf(2, 3);
#define perfcntr_note(...) perfcntr_log(PERFCNTR_HINT_NONE, __VA_ARGS__)

/* Sets the message and is -@error. A macro, so that analysers see the sign. */
#define perfcntr_fail_hint(error, hint, ...) \
	(perfcntr_set_error(__VA_ARGS__), perfcntr_set_cause(error, hint), -(error))
#define perfcntr_fail(error, ...) perfcntr_fail_hint(error, PERFCNTR_HINT_NONE, __VA_ARGS__)
#define perfcntr_no_memory() perfcntr_fail(ENOMEM, "out of memory")

/* Sets the message to "what: strerror(errno)" and returns -errno. */
int perfcntr_fail_errno(const char *format, ...) __printf(1, 2);

/* Copy a struct that opens with its size from or to a caller, who may know it longer or shorter. */
int perfcntr_copy_in(void *ours, size_t size, const void *theirs);
int perfcntr_copy_out(void *theirs, const void *ours, size_t size);

/* Both lists have commas between their items. Adds to @list those that it lacks; cuts up @items. */
void perfcntr_merge_list(char *list, size_t size, char *items);

/* Finds the name nearest to a misspelt one. Zero it, set @wanted, and pass it every valid name. */
struct perfcntr_suggestion {
	const char *wanted;
	size_t distance;
	char hint[160]; /* "; did you mean X?", or "" */
};

void perfcntr_suggest(struct perfcntr_suggestion *suggestion, const char *candidate);

#endif
