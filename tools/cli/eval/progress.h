/* SPDX-License-Identifier: MIT */
/* How far a long job has come, as one line on a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "source.h"

struct progress {
	const struct source *source; /* NULL if nothing is to be shown */
	uint64_t due_ns;
	bool shares_terminal;
	bool visible;
};

void progress_begin(struct progress *progress, const struct source *source);
void progress_update(struct progress *progress);

/* Call it before writing results, which may go to the same terminal. */
void progress_make_way(struct progress *progress);
void progress_end(struct progress *progress);

#endif
