/* SPDX-License-Identifier: MIT */
/* The counts of kernel dispatches, which come in any order from any number of passes and processes. */
#ifndef READ_DISPATCHES_H
#define READ_DISPATCHES_H

#include "reader.h"

#define MAX_DISPATCH_ID UINT32_MAX

struct dispatches;

/**
 * struct execution - One run of one dispatch.
 * @id: The dispatch's number, which is the same in each pass.
 * @kernel: A hash of its name.
 * @end_ns: 0 like @begin_ns if unknown.
 * @process: From dispatches_process().
 * @part: Tells apart the passes that a file gives the same process and times.
 * @mean_times: The times are the mean of several passes.
 */
struct execution {
	uint64_t id, kernel;
	uint64_t begin_ns, end_ns;
	uint32_t process, part;
	bool mean_times;
};

struct dispatches *dispatches_new(struct reader *reader);
void dispatches_free(struct dispatches *all);

/* Finds or adds the process that has the @key within @input, and returns its number. */
int dispatches_process(struct dispatches *all, const struct input *input, const char *key,
		       int32_t pid, const char *agent);

/* Returns 1 if it differs from the last one. Then describe it, before adding counts. */
int dispatches_begin(struct dispatches *all, const struct execution *execution, const char *scope,
		     unsigned long line);
int dispatches_describe(struct dispatches *all, int column, double value);
int dispatches_add(struct dispatches *all, int column, double value);

/* Works out the passes, and sets the source's shape. */
int dispatches_finish(struct dispatches *all);

/* As a format's next(). @time is the source's column, or -1. */
int dispatches_next(struct dispatches *all, int time);

#endif
