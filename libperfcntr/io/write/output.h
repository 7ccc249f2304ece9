/* SPDX-License-Identifier: MIT */
/* A file that is being made, or a stream. */
#ifndef WRITE_OUTPUT_H
#define WRITE_OUTPUT_H

#include <sys/types.h>

#include "buffer.h"

/**
 * struct perfcntr_output - Where results go.
 * @name: For messages.
 * @path: Where the new file belongs; NULL for a stream, a device or a pipe.
 * @draft: Where it is while an older file is still at @path; otherwise NULL.
 * @kept: It has taken its place, and stays whatever happens later.
 * @error: The errno value of the first write that failed.
 */
struct perfcntr_output {
	FILE *stream;
	struct arena arena;
	const char *name, *path;
	char *draft;
	struct perfcntr_output_opts opts;
	bool terminal, kept;
	int error;
};

static inline const char *output_location(const struct perfcntr_output *output)
{
	return output->draft ? output->draft : output->path;
}

int output_send(struct perfcntr_output *output, struct buffer *buffer); /* and empty it */
int output_keep(struct perfcntr_output *output);

/* Between these two, the calling thread reaches files with the rights of the output's user. */
struct rights {
	uid_t uid;
	gid_t gid;
};

struct rights output_take_rights(const struct perfcntr_output *output);
void output_return_rights(const struct perfcntr_output *output, struct rights before);

#endif
